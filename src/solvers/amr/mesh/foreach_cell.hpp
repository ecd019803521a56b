// Physics as a function of one cell, with the layout of the mesh hidden.
#pragma once

#include <vector>

#include "comm/exact_sum.hpp"
#include "exec/for_each.hpp"
#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {

struct Cell {
    const MeshView& mesh;
    const BlockKey& key;
    int leaf;
    int number;  // within its block
    int index;   // in the fields

    FLUMEN_KERNEL Int3 at() const { return mesh.geometry.cell_in_block(number); }
    FLUMEN_KERNEL Real3 position() const { return mesh.geometry.position(key, at()); }
    FLUMEN_KERNEL double volume() const { return volume_of(mesh.geometry, key, at()); }
    FLUMEN_KERNEL Real3 inverse_lengths() const { return amr::inverse_lengths(mesh.geometry, key, at()); }
    /// In the coordinates of the mesh.
    FLUMEN_KERNEL double size(int axis) const { return mesh.geometry.spacing(key.level, axis); }

    /// The index of the cell up to `halo_width` away. Across a jump it holds a value for this cell's level.
    /// The fields must have their halos filled.
    FLUMEN_KERNEL int neighbor(int di, int dj, int dk) const {
        const Int3 here = at();
        return mesh.cell(leaf, here[0] + di, here[1] + dj, here[2] + dk);
    }

    /// The level of the mesh there, less this cell's.
    FLUMEN_KERNEL int level_difference(int di, int dj, int dk) const {
        const Int3 here = at();
        const Beside beside =
            mesh.beside[leaf * direction_count + mesh.direction_to(here[0] + di, here[1] + dj, here[2] + dk)];
        return static_cast<int>(beside == Beside::finer) - static_cast<int>(beside == Beside::coarser);
    }

    /// Calls `visit(value)` for each finer cell across a face. `across` comes from `load_jump_cells`.
    template <class Visit>
    FLUMEN_KERNEL void foreach_finer_neighbor(const Registers& across, int face, int field, const Visit& visit) const {
        const int register_number = across.of_face[leaf * face_count + face];
        if (!across.has_finer(register_number) || at()[face / 2] != (face % 2) * (mesh.geometry.block() - 1)) return;
        across.foreach_finer(register_number, place_on_face(mesh.geometry, face / 2, at()),
                             [&](int fine, int place) { visit(across(fine, field, place)); });
    }
};

/// Consecutive cells of one block, with the team that works on them.
struct Chunk {
    const MeshView& mesh;
    exec::Team team;
    int leaf;
    BlockKey key;
    int first;
    int first_index;
    int count;

    template <class Body>
    FLUMEN_KERNEL void foreach_cell(const Body& body) const {
        team.for_each(count, [&](int n) { body(Cell{mesh, key, leaf, first + n, first_index + n}); });
    }
};

/// For kernels that skip whole blocks, or reduce over them.
template <class Body>
void foreach_chunk(const char* name, const Mesh& mesh, const Body& body) {
    const MeshView view = mesh.view();
    const int count = smaller(view.geometry.block_cells(), 1024);
    const int per_block = view.geometry.block_cells() / count;
    exec::for_each_tile(name, mesh.blocks().count * per_block, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int leaf = team.tile / per_block;
        const int first = team.tile % per_block * count;
        body(Chunk{view, team, leaf, view.leaves[leaf].key, first,
                   view.leaves[leaf].slot * view.geometry.block_cells() + first, count});
    });
}

template <class Body>
void foreach_cell(const char* name, const Mesh& mesh, const Body& body) {
    foreach_chunk(name, mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) { chunk.foreach_cell(body); });
}

struct EveryLeaf {
    FLUMEN_INLINE bool operator()(int /*leaf*/) const { return true; }
};

/// Collective. The sums of the N values that `body(cell)` returns: the same bits on any rank count.
template <int N, class Body, class Wanted = EveryLeaf>
std::vector<double> sum_cells(const char* name, const Mesh& mesh, const Body& body, const Wanted& wanted = {}) {
    static comm::ExactSums storage;
    const comm::ExactSumView sums = storage.start(N);
    foreach_chunk(name, mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        if (!wanted(chunk.leaf)) return;
        Vec<double, N> own{};
        chunk.foreach_cell([&](const Cell& cell) {
            const Vec<double, N> terms = body(cell);
            FLUMEN_UNROLL
            for (int n = 0; n < N; ++n) own[n] += terms[n];
        });
        FLUMEN_UNROLL
        for (int n = 0; n < N; ++n)
            chunk.team.merge_sum(own[n], [&](double part) { sums.add(n, part, chunk.team.tile); });
    });
    return storage.finish(mesh.ranks());
}

/// Raises `largest[leaf]` to the largest `body(cell)` of that leaf, which must not be negative or NaN.
template <class Body, class Wanted = EveryLeaf>
void raise_to_largest(const char* name, const Mesh& mesh, double* largest, const Body& body,
                      const Wanted& wanted = {}) {
    foreach_chunk(name, mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        if (!wanted(chunk.leaf)) return;
        double own = 0;
        chunk.foreach_cell([&](const Cell& cell) { own = larger(own, body(cell)); });
        chunk.team.merge_max(largest + chunk.leaf, own);
    });
}

struct FoundCell {
    int index = -1;  // in the fields; -1 if there is none
    Real3 position{};
    BlockKey key{};
    Int3 at{};
};

/// The first of this rank's cells for which `test(cell)` holds.
template <class Test>
FoundCell find_cell(const char* name, const Mesh& mesh, const Test& test) {
    static exec::Array<int> storage;
    storage.assign_bytes(1, 0);
    int* from_end = storage.data();
    const int block_cells = mesh.geometry().block_cells();
    const int cells = mesh.blocks().count * block_cells;
    foreach_cell(name, mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        if (test(cell)) exec::atomic_max(from_end, cells - cell.leaf * block_cells - cell.number);
    });
    const int first = cells - storage.fetch(0);
    if (first == cells) return {};
    const Leaf leaf = mesh.tree().download()[first / block_cells];
    const Int3 at = mesh.geometry().cell_in_block(first % block_cells);
    return {leaf.slot * block_cells + first % block_cells, mesh.geometry().position(leaf.key, at), leaf.key, at};
}

/// Collective. Copies the cells on both sides of each level jump into registers, for `foreach_finer_neighbor`.
inline Registers load_jump_cells(Mesh& mesh, const exec::FieldSet& fields, exec::Array<double>& storage) {
    const Registers registers = mesh.jumps().registers(storage, fields.count());
    const MeshView view = mesh.view();
    const exec::FieldView values = fields.view();
    exec::for_each_tile("jumps.load", registers.own_count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int entry = registers.faces[team.tile];
        team.for_each(view.geometry.face_cells(), [&](int place) {
            const int cell = view.cell(entry / face_count, cell_on_face(view.geometry, entry % face_count, place));
            for (int field = 0; field < values.count; ++field) registers(team.tile, field, place) = values(field, cell);
        });
    });
    mesh.jumps().exchange(registers);
    return registers;
}

}  // namespace flumen::amr
