flumen_library(krylov DEPENDS flumen_comm KERNELS krylov.cpp)
