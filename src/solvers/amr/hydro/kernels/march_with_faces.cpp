#include "solvers/amr/hydro/kernels/march_launch.hpp"

namespace flumen::amr {

void march_with_faces(const char* name, const MarchJob& job) {
    job.mesh.geometry.dimensions == 3 ? march_blocks<Magnetism::faces, 3, 2>(name, job)
                                      : march_blocks<Magnetism::faces, 2, 3>(name, job);
}

}  // namespace flumen::amr
