flumen_library(comm DEPENDS flumen_exec MPI::MPI_C
  SOURCES communicator.cpp exact_sum.cpp exchange.cpp world.cpp
  KERNELS route.cpp transpose.cpp)
