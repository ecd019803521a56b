flumen_library(tridiagonal DEPENDS flumen_comm KERNELS tridiagonal.cpp)
