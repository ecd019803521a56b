// run_sweep(name, sweep, stage, peak): runs a stage along a sweep, and raises *peak, if given, to the largest magnitude
// that the stage returns; a NaN counts as the largest. Include this only in files that CMake lists under KERNELS.
#pragma once

#ifdef __CUDACC__
#include "solvers/les/kernels/sweep_cuda.hpp"
#else
#include "solvers/les/kernels/sweep_cpu.hpp"
#endif
