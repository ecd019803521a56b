#include "solvers/gk/mesh/layout.hpp"

namespace flumen::gk {

Layout::Layout(const Geometry& geometry, double z)
    : lattice_(geometry.lattice),
      cells_(lattice_.cells),
      owners_(index({cells_[0] + margin - 1, cells_[1] + margin - 1}) + 1, -1) {
#pragma omp parallel for schedule(dynamic, 8)
    for (int j = 0; j < cells_[1]; ++j)
        for (int i = 0; i < cells_[0]; ++i)
            if (const Point at = lattice_.at({i, j}); geometry.contains(at, z))
                owners_[index({i, j})] = static_cast<std::int8_t>(geometry.block_at(at, z));
    for (int block = 0; block < geometry.blocks(); ++block) add_block(geometry, z, block);
}

int Layout::original(int point) const {
    const Int2 site = lattice_.wrapped(sites[point]);
    return number(site, owners_[index(site)] >= 0 ? owners_[index(site)] : blocks[point]);
}

void Layout::add_block(const Geometry& geometry, double z, int block) {
    const Lattice& lattice = lattice_;
    // Field lines can land at a seed, and stencils reach two sites from one.
    enum Role : char { none, near_active, stencil, seed, active };
    std::vector<Role> roles(owners_.size(), none);
    for (std::size_t n = 0; n < roles.size(); ++n) roles[n] = owners_[n] == block ? active : none;
    auto& numbers = numbers_.emplace_back(owners_.size(), -1);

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
        if (roles[index(site)] == near_active && geometry.is_in_band(lattice.at(site), z) &&
            geometry.block_at(lattice.at(site), z) == block)
            roles[index(site)] = seed;
    });
    spread(seed, stencil);

    each_site([&](Int2 site) {
        const Int2 original = lattice.wrapped(site);
        for (int axis = 0; axis < 2; ++axis)
            if (lattice.is_periodic[axis] && (site[axis] < -2 || site[axis] >= cells_[axis] + 2)) return;
        const Role role = roles[index(original)];
        if (role == none) return;
        numbers[index(site)] = static_cast<int>(sites.size());
        sites.push_back(site);
        blocks.push_back(block);
        if (index(original) != index(site) || (role != active && owners_[index(site)] >= 0))
            kinds.push_back(kind::image);
        else if (role == active)
            kinds.push_back(kind::active);
        else
            kinds.push_back(geometry.is_in_wall(lattice.at(site)) ? kind::ghost : kind::target);
    });
}

}  // namespace flumen::gk
