set(build_info ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)
add_custom_target(flumen_build_info BYPRODUCTS ${build_info} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DOUTPUT=${build_info} -DVERSION=${PROJECT_VERSION}
          "-DSOLVERS=${FLUMEN_SOLVERS}" -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake)

flumen_library(run DEPENDS flumen_io USES indicators::indicators nlohmann_json::nlohmann_json
  SOURCES checkpoint_keys.cpp folder.cpp interruptions.cpp job.cpp keys.cpp log.cpp plan.cpp recorder.cpp records.cpp
          restart.cpp simulation.cpp storage_keys.cpp tuner.cpp tuning_cache.cpp ${build_info})
add_dependencies(flumen_run flumen_build_info)
