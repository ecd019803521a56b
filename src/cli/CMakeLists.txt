add_library(flumen_cli OBJECT main.cpp bench.cpp bench_kernels.cpp check.cpp export.cpp import.cpp info.cpp keys.cpp looking.cpp new.cpp
  plot.cpp replay.cpp resume.cpp run.cpp slice.cpp stats.cpp tune.cpp)
target_include_directories(flumen_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(flumen_cli
  PRIVATE flumen_report flumen_run flumen_tokamak CLI11::CLI11 nlohmann_json::nlohmann_json)
add_executable(flumen)
target_link_libraries(flumen PRIVATE flumen_cli)
flumen_link_solvers(flumen ${FLUMEN_SOLVERS})
