#include "solvers/amr/hydro/kernels/march_launch.hpp"

namespace flumen::amr {

void march_stratified(const char* name, const MarchJob& job) {
    job.mesh.geometry.dimensions == 3 ? march_blocks<Magnetism::none, 3, 4>(name, job)
                                      : march_blocks<Magnetism::none, 2, 4>(name, job);
}

}  // namespace flumen::amr
