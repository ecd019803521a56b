#include "solvers/gk/mesh/hierarchy.hpp"

#include <utility>

namespace flumen::gk {
namespace {

/// 1 for each axis along which pairs are joined. Cells that are much longer one way are first made square.
Int2 halved_axes(const Lattice& lattice) {
    const bool can_x = lattice.cells[0] > 1;
    const bool can_y = lattice.cells[1] > 1;
    return {can_x && (!can_y || lattice.spacing.r < 1.5 * lattice.spacing.z) ? 1 : 0,
            can_y && (!can_x || lattice.spacing.z < 1.5 * lattice.spacing.r) ? 1 : 0};
}

Lattice coarser(Lattice lattice) {
    const Int2 halved = halved_axes(lattice);
    lattice.spacing = {lattice.spacing.r * (1 + halved[0]), lattice.spacing.z * (1 + halved[1])};
    for (int axis = 0; axis < 2; ++axis) lattice.cells[axis] = (lattice.cells[axis] + halved[axis]) >> halved[axis];
    return lattice;
}

std::size_t index_in(const Lattice& lattice, Int2 site) {
    return static_cast<std::size_t>(site[1]) * lattice.cells[0] + site[0];
}

}  // namespace

int Hierarchy::levels(const Lattice& lattice) {
    return lattice.cells[0] == 1 && lattice.cells[1] == 1 ? 1 : 1 + levels(coarser(lattice));
}

Hierarchy Hierarchy::build(const Lattice& finest, std::vector<Int2> sites) {
    Hierarchy all{.starts = {0}, .sites = {}, .neighbours = {}, .parents = {}};
    Lattice lattice = finest;
    std::vector<int> numbers(index_in(lattice, {0, lattice.cells[1]}), -1);
    for (std::size_t n = 0; n < sites.size(); ++n) numbers[index_in(lattice, sites[n])] = static_cast<int>(n);
    for (int left = levels(finest); left > 0; --left) {
        const Int2 halved = halved_axes(lattice);
        const Lattice next = coarser(lattice);
        std::vector<int> next_numbers(index_in(next, {0, next.cells[1]}), -1);
        std::vector<Int2> next_sites;
        for (const Int2 site : sites) {
            Int4& around = all.neighbours.emplace_back();
            for (int s = 0; s < side::count; ++s) {
                Int2 other = site;
                other[s / 2] += s % 2 == 0 ? -1 : 1;
                other = lattice.wrapped(other);
                around[s] =
                    other[s / 2] >= 0 && other[s / 2] < lattice.cells[s / 2] ? numbers[index_in(lattice, other)] : -1;
            }
            const Int2 joined{site[0] >> halved[0], site[1] >> halved[1]};
            int& parent = next_numbers[index_in(next, joined)];
            if (parent < 0) {
                parent = static_cast<int>(next_sites.size());
                next_sites.push_back(joined);
            }
            all.sites.push_back(site);
            all.parents.push_back(left > 1 ? parent : -1);
        }
        all.starts.push_back(static_cast<int>(all.sites.size()));
        lattice = next;
        sites = std::move(next_sites);
        numbers = std::move(next_numbers);
    }
    return all;
}

}  // namespace flumen::gk
