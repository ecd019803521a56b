#include "solvers/amr/hydro/kernels/march_launch.hpp"

namespace flumen::amr {

void march_in_shell(const char* name, const MarchJob& job) {
    const bool is_3d = job.mesh.geometry.dimensions == 3;
    if (job.in.has_field())
        is_3d ? march_blocks<Magnetism::cleaned, 3, 2, true>(name, job)
              : march_blocks<Magnetism::cleaned, 2, 2, true>(name, job);
    else
        is_3d ? march_blocks<Magnetism::none, 3, 3, true>(name, job)
              : march_blocks<Magnetism::none, 2, 3, true>(name, job);
}

}  // namespace flumen::amr
