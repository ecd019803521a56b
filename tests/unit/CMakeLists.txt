find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

add_custom_target(flumen_tests DEPENDS flumen)

function(flumen_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "SOURCES;KERNELS")
  add_executable(${name} ${the_SOURCES} ${the_KERNELS})
  flumen_kernels(${the_KERNELS})
  target_link_libraries(${name} PRIVATE test_main)
  add_dependencies(flumen_tests ${name})
endfunction()

add_library(test_main OBJECT main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC flumen_run GTest::gtest nlohmann_json::nlohmann_json rapidcheck)

flumen_test_program(core_tests
  SOURCES core/config_test.cpp core/formula_test.cpp core/io_test.cpp core/numerics_test.cpp
  KERNELS core/comm_test.cpp core/exec_test.cpp core/tuning_test.cpp)
target_sources(core_tests PRIVATE core/krylov_test.cpp core/namelist_test.cpp core/table_test.cpp core/tokamak_test.cpp)
target_link_libraries(core_tests PRIVATE flumen_krylov flumen_tokamak)

# Only scripts/fuzz links this. It is compiled here so that the linters see it.
add_library(fuzz_harness OBJECT ../fuzz/readers.cpp)
target_include_directories(fuzz_harness PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(fuzz_harness PRIVATE flumen_run)
add_dependencies(flumen_tests fuzz_harness)

foreach(solver ${FLUMEN_SOLVERS})
  add_subdirectory(${solver})
endforeach()
