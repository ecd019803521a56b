# A project of its own, which scripts/fuzz builds with clang: only the readers' sources, under ASan and UBSan.
cmake_minimum_required(VERSION 3.24)
project(FlumenFuzz LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
foreach(package fmt muparser toml11 nlohmann_json yaml-cpp)
  find_package(${package} REQUIRED)
endforeach()
find_library(XXHASH_LIBRARY xxhash REQUIRED)

set(src ${PROJECT_SOURCE_DIR}/../../src)
file(GLOB whole CONFIGURE_DEPENDS ${src}/config/*.cpp ${src}/tokamak/*.cpp
  ${src}/solvers/amr/import/*.cpp ${src}/solvers/les/import/*.cpp ${src}/solvers/xmhd/import/*.cpp)
set(parts
  atomic/adf11 atomic/element atomic/fits linalg/fft/line_plan solvers/amr/cosmology/grafic_file solvers/les/lesgo/planes
  solvers/xmhd/mesh/contour solvers/xmhd/mesh/mesh solvers/xmhd/mesh/msh_file solvers/xmhd/sources/atoms)
list(TRANSFORM parts REPLACE ".+" "${src}/\\0.cpp")

add_executable(readers readers.cpp ${whole} ${parts})
target_include_directories(readers PRIVATE ${src})
target_compile_definitions(readers PRIVATE _GLIBCXX_ASSERTIONS OMPI_SKIP_MPICXX)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
# Functions that no reader calls are dropped, and with them their need for the rest of the program.
target_compile_options(readers PRIVATE ${sanitizers} -O1 -gline-tables-only -ffunction-sections)
target_link_options(readers PRIVATE ${sanitizers} -Wl,--gc-sections)
set_source_files_properties(${src}/linalg/fft/line_plan.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)
# These read no text, and following their arithmetic would take most of the time.
set_source_files_properties(${src}/tokamak/equilibrium.cpp ${src}/tokamak/flux_spline.cpp
  PROPERTIES COMPILE_OPTIONS "-fno-sanitize=fuzzer;-O2")
target_link_libraries(readers PRIVATE
  fmt::fmt muparser::muparser nlohmann_json::nlohmann_json toml11::toml11 yaml-cpp::yaml-cpp ${XXHASH_LIBRARY})
