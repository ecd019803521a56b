flumen_library(planes DEPENDS flumen_fft flumen_krylov
  SOURCES dissection.cpp pattern.cpp system_solver.cpp
  KERNELS
    conjugate_gradients.cpp corrections.cpp layout.cpp matrix.cpp mode_chains.cpp mode_cholesky.cpp
    mode_preconditioner.cpp mode_sweeps_${FLUMEN_BACKEND}.cpp)

find_path(PETSC_INCLUDE_DIR petscksp.h)
find_library(PETSC_LIBRARY petsc)
if(PETSC_INCLUDE_DIR AND PETSC_LIBRARY)
  target_sources(flumen_planes PRIVATE petsc_solver.cpp)
  target_compile_definitions(flumen_planes PRIVATE FLUMEN_PETSC)
  target_include_directories(flumen_planes SYSTEM PRIVATE ${PETSC_INCLUDE_DIR})
  target_link_libraries(flumen_planes PRIVATE ${PETSC_LIBRARY})
endif()
