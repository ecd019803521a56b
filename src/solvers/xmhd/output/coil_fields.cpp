#include "solvers/xmhd/output/coil_fields.hpp"

namespace flumen::xmhd {

// The derivatives at each vertex are differences, along its normal and tangent.
CoilFields coil_fields(const Space& space) {
    if (!space.applied().at) return {};
    const Mesh& mesh = space.mesh();
    CoilFields fields(Applied::rows, std::vector<double>(mesh.vertices().size() * vertex_dofs));
#pragma omp parallel for schedule(dynamic, 8)
    for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
        const Vertex& here = mesh.vertices()[vertex];
        if (here.zone != Vertex::plasma) continue;
        constexpr double step = 0.01;  // of the vertex's scale
        const double bend = here.curvature * mesh.scale(vertex);
        std::array<std::array<double, Applied::rows>, 9> near{};  // the normal runs fastest
        for (int n = 0; n < 9; ++n) {
            const int along = n / 3 - 1;
            const Xz offset = here.normal * (n % 3 - 1) + here.normal.turned() * along;
            near[n] = space.applied().at(here.at + offset * (step * mesh.scale(vertex))).rows();
        }
        for (int row = 0; row < Applied::rows; ++row) {
            const auto u = [&](int n) { return near[n][row]; };
            double* dofs = &fields[row][vertex * vertex_dofs];
            dofs[0] = u(4);
            dofs[1] = (u(5) - u(3)) / (2 * step);
            dofs[2] = (u(7) - u(1)) / (2 * step);
            dofs[3] = (u(5) - 2 * u(4) + u(3)) / (step * step);
            dofs[4] = (u(8) - u(6) - u(2) + u(0)) / (4 * step * step) + bend * dofs[2];
            dofs[5] = (u(7) - 2 * u(4) + u(1)) / (step * step) - bend * dofs[1];
        }
    }
    return fields;
}

}  // namespace flumen::xmhd
