flumen_library(exec DEPENDS flumen_config OpenMP::OpenMP_CXX USES xxhash
  SOURCES array.cpp device_${FLUMEN_BACKEND}.cpp host.cpp launch.cpp launch_plans.cpp replay.cpp side_download.cpp timers.cpp tuning.cpp
  KERNELS algorithms_${FLUMEN_BACKEND}.cpp limits.cpp)
if(FLUMEN_BACKEND STREQUAL "cuda")
  target_link_libraries(flumen_exec PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
endif()
