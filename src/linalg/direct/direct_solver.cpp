#include "linalg/direct/direct_solver.hpp"

#include "exec/device.hpp"

namespace flumen::linalg {
namespace {

#ifdef FLUMEN_CUDSS
constexpr bool has_cudss = true;
#else
constexpr bool has_cudss = false;
#endif

}  // namespace

std::unique_ptr<DirectSolver> make_direct_solver(const comm::Communicator& ranks, const SparsePattern& pattern) {
    if constexpr (has_cudss)
        if (ranks.size() == 1) return detail::make_cudss(pattern);
    return detail::make_mumps(ranks, pattern);
}

std::string direct_solver_name(int ranks) {
    if (has_cudss && ranks == 1) return "cuDSS";
    return exec::on_gpu ? "MUMPS on the host" : "MUMPS";
}

}  // namespace flumen::linalg
