#include "solvers/xmhd/solve/plane_layout.hpp"

#include <algorithm>
#include <limits>

namespace flumen::xmhd {

void require_indexable(const comm::Communicator& ranks, double entries) {
    entries = ranks.max(entries);
    if (entries > std::numeric_limits<int>::max())
        throw InputError("the mesh is too large: a rank's matrix would have {:.3g} numbers, over the limit of 2^31",
                         entries);
}

PlaneLayout::PlaneLayout(const Assembler& assembler, const Constraints& constraints, const std::vector<int>& row_starts,
                         const std::vector<int>& columns) {
    const Space& space = assembler.space();
    const Toroidal& toroidal = space.toroidal();
    const auto& blocks = assembler.blocks();
    const int unknowns = assembler.model().form().unknown_count();
    const int tile = tile_size(toroidal);
    const int dofs = toroidal.sides * vertex_dofs;
    require_indexable(space.ranks(), 1.0 * static_cast<double>(columns.size() * blocks.size()) * tile);

    struct Row {
        int vertex;
        int equation;
        int dof;
    };
    std::vector<Row> rows;
    std::vector<int> numbers(static_cast<std::size_t>(space.mesh().vertex_count()) * unknowns * dofs, -1);
    for (int vertex = 0; vertex < space.mesh().vertex_count(); ++vertex) {
        pattern.group_starts.push_back(static_cast<int>(free.size()));
        for (int unknown = 0; unknown < unknowns; ++unknown) {
            if (!has_bit(assembler.model().solved(), unknown)) continue;
            for (int dof = 0; dof < dofs; ++dof) {
                if (has_bit(constraints.fixed_at(space.mesh(), vertex, unknown), dof % vertex_dofs)) continue;
                int& number = numbers[(vertex * unknowns + unknown) * dofs + dof];
                if (has_bit(constraints.tied_at(space.mesh(), vertex, unknown), dof % vertex_dofs)) {
                    number = numbers[(space.mesh().vertices()[vertex].twin * unknowns + unknown) * dofs + dof];
                    continue;
                }
                number = static_cast<int>(free.size());
                const int place = space.held().place(vertex);
                free.push_back(place < 0 ? -1 : (space.node(vertex, 0) * unknowns + unknown) * space.node_dofs() + dof);
                rows.push_back({vertex, unknown, dof});
            }
        }
    }
    pattern.group_starts.push_back(static_cast<int>(free.size()));
    first_owned = pattern.group_starts[space.held().first_owned()];
    owned = pattern.group_starts[space.held().first_owned() + space.held().owned()] - first_owned;
    pattern.group_starts.erase(std::ranges::unique(pattern.group_starts).begin(), pattern.group_starts.end());

    const auto in_tile = [&](int test, int trial) {
        return toroidal.kind == Toroidal::wedges ? wedge_tile_index(test % vertex_dofs, trial % vertex_dofs,
                                                                    test / vertex_dofs * 2 + trial / vertex_dofs)
                                                 : test * vertex_dofs + trial;
    };
    pattern.row_starts = {0};
    pattern.is_complex = toroidal.kind == Toroidal::harmonic;
    for (auto* list : {&sources, &pattern.columns}) list->reserve(columns.size() * blocks.size() * dofs * dofs);
    std::vector<std::array<int, 2>> entries;  // of a row: each column and source
    const auto add_entries = [&](const Row& row, int vertex) {
        for (int pair = row_starts[vertex]; pair < row_starts[vertex + 1]; ++pair) {
            for (int block = 0; block < std::ssize(blocks); ++block) {
                if (blocks[block][0] != row.equation) continue;
                const int* trials = &numbers[(columns[pair] * unknowns + blocks[block][1]) * dofs];
                const int first = (pair * static_cast<int>(blocks.size()) + block) * tile;
                for (int dof = 0; dof < dofs; ++dof)
                    if (trials[dof] >= 0) entries.push_back({trials[dof], first + in_tile(row.dof, dof)});
            }
        }
    };
    for (const Row& row : rows) {
        entries.clear();
        add_entries(row, row.vertex);
        const int twin = space.mesh().vertices()[row.vertex].twin;
        if (twin >= 0 && has_bit(constraints.tied_at(space.mesh(), twin, row.equation), row.dof % vertex_dofs))
            add_entries(row, twin);
        if (!std::ranges::is_sorted(entries)) std::ranges::sort(entries);
        for (std::size_t n = 0; n < entries.size(); ++n) {
            const auto [column, source] = entries[n];
            if (n > 0 && column == entries[n - 1][0]) {
                shared.insert(shared.end(), {sources.back(), source});
                sources.back() = ~static_cast<int>(shared.size() - 2);
            } else {
                pattern.columns.push_back(column);
                sources.push_back(source);
            }
        }
        pattern.row_starts.push_back(static_cast<int>(sources.size()));
    }
}

}  // namespace flumen::xmhd
