#include "solvers/gk/mesh/layout.hpp"

namespace flumen::gk {

Layout::Layout(const Geometry& geometry, double z)
    : cells_(geometry.lattice.cells), numbers_(index({cells_[0] + margin - 1, cells_[1] + margin - 1}) + 1, -1) {
    const Lattice& lattice = geometry.lattice;
    // Field lines can land at a seed, and stencils reach two sites from one.
    enum Role : char { none, near_active, stencil, seed, active };
    std::vector<Role> roles(numbers_.size(), none);
#pragma omp parallel for schedule(dynamic, 8)
    for (int j = 0; j < cells_[1]; ++j)
        for (int i = 0; i < cells_[0]; ++i)
            if (geometry.contains(lattice.at({i, j}), z)) roles[index({i, j})] = active;

    const auto each_site = [&](const auto& visit) {
        for (int j = -margin; j < cells_[1] + margin; ++j)
            for (int i = -margin; i < cells_[0] + margin; ++i) visit(Int2{i, j});
    };
    const auto spread = [&](Role from, Role mark) {
        each_site([&](Int2 site) {
            if (roles[index(site)] < from) return;
            for (int up = -2; up <= 2; ++up)
                for (int right = -2; right <= 2; ++right) {
                    Role& role = roles[index(lattice.wrapped({site[0] + right, site[1] + up}))];
                    role = larger(role, mark);
                }
        });
    };
    spread(active, near_active);
    each_site([&](Int2 site) {
        if (roles[index(site)] == near_active && geometry.is_in_band(lattice.at(site), z)) roles[index(site)] = seed;
    });
    spread(seed, stencil);

    each_site([&](Int2 site) {
        const Int2 original = lattice.wrapped(site);
        for (int axis = 0; axis < 2; ++axis)
            if (lattice.is_periodic[axis] && (site[axis] < -2 || site[axis] >= cells_[axis] + 2)) return;
        const Role role = roles[index(original)];
        if (role == none) return;
        numbers_[index(site)] = static_cast<int>(sites.size());
        sites.push_back(site);
        if (index(original) != index(site))
            kinds.push_back(kind::image);
        else if (role == active)
            kinds.push_back(kind::active);
        else
            kinds.push_back(geometry.is_in_wall(lattice.at(site)) ? kind::ghost : kind::target);
    });
}

}  // namespace flumen::gk
