#include "solvers/les/mesh/mesh_keys.hpp"

#include "comm/shares.hpp"
#include "linalg/fft/line_plan.hpp"

namespace flumen::les {

std::vector<config::Key> mesh_keys() {
    using config::Shape;
    return {{.path = "mesh.cells",
             .type = config::Type::integer,
             .help = "Along x, y and z. The first two are even, with no prime factor above 61; multiples of 8 with no "
                     "prime factor above 5 are fastest.",
             .shape = Shape::list,
             .range = {2, 8192},
             .required = true,
             .fixed = true},
            {.path = "mesh.upper",
             .help = "The far corner of the box, which starts at the origin and is periodic in x and y.",
             .unit = "length",
             .shape = Shape::list,
             .range = config::positive,
             .required = true,
             .fixed = true}};
}

Real3 read_point(const config::Section& table, const std::string& key) {
    const auto values = table.numbers(key, 3, "for x, y and z");
    return {values[0], values[1], values[2]};
}

Grid make_grid(Int3 cells, Real3 size) {
    return {.nx = cells[0],
            .ny = cells[1],
            .nz = cells[2],
            .lx = size[0],
            .ly = size[1],
            .lz = size[2],
            .dx = size[0] / cells[0],
            .dy = size[1] / cells[1],
            .dz = size[2] / cells[2],
            .kx_step = 2 * std::numbers::pi / size[0],
            .ky_step = 2 * std::numbers::pi / size[1],
            .slab = {0, cells[2]}};
}

void require_transformable(const config::Section& table, const std::string& key, int axis, int count) {
    const int fast = linalg::LinePlan::fast_length(count);
    if (count % 2 != 0)
        table.refuse(key, fmt::format("must be even along {}, and {} is odd; take {}", "xy"[axis], count, fast));
    if (!linalg::LinePlan::can_transform(count))
        table.refuse(key, fmt::format("has {} along {}, with a prime factor above {}; take {}", count, "xy"[axis],
                                      linalg::LinePlan::largest_prime, fast));
}

Grid read_grid(const config::Section& mesh) {
    const Real3 counts = read_point(mesh, "cells");
    const Int3 cells{static_cast<int>(counts[0]), static_cast<int>(counts[1]), static_cast<int>(counts[2])};
    for (int axis = 0; axis < 2; ++axis) require_transformable(mesh, "cells", axis, cells[axis]);
    return make_grid(cells, read_point(mesh, "upper"));
}

Range slab_of(const Grid& grid, int rank, int ranks) {
    const comm::Shares shares{grid.nz, ranks};
    return {shares.first(rank), shares.first(rank + 1)};
}

}  // namespace flumen::les
