// Copies between the slots on the device and host arrays in Morton order, a few megabytes at a time.
#pragma once

#include <vector>

#include "exec/for_each.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

inline std::vector<BlockKey> download_keys(const Mesh& mesh) {
    std::vector<BlockKey> keys;
    keys.reserve(static_cast<std::size_t>(mesh.blocks().count));
    for (const Leaf& leaf : mesh.tree().download()) keys.push_back(leaf.key);
    return keys;
}

/// Calls `work(first, count, buffer)` for runs of leaves, with room on the device for `width` values a leaf.
template <class Work>
void in_batches(const Mesh& mesh, std::size_t width, const Work& work) {
    const int batch = smaller(mesh.blocks().count, larger(1, static_cast<int>((std::size_t{1} << 22) / width)));
    exec::Array<double> buffer(batch * width);
    for (int first = 0; first < mesh.blocks().count; first += batch)
        work(first, smaller(batch, mesh.blocks().count - first), buffer.data());
}

template <class Value>
struct GatherCells {
    MeshView mesh;
    int first;
    int per_cell;
    double* buffer;
    Value value;

    FLUMEN_KERNEL void operator()(const exec::Team& team) const {
        const int cells = mesh.geometry.block_cells();
        const int start = mesh.leaves[first + team.tile / per_cell].slot * cells;
        team.for_each(cells, [&](int i) { buffer[team.tile * cells + i] = value(team.tile % per_cell, start + i); });
    }
};

/// Sets `host[leaf][n][cell]` to `value(n, index)` for n below `per_cell`.
template <class Value>
void download_cells(const char* name, const Mesh& mesh, int per_cell, double* host, const Value& value) {
    const auto width = static_cast<std::size_t>(per_cell) * mesh.geometry().block_cells();
    in_batches(mesh, width, [&](int first, int count, double* buffer) {
        exec::for_each_tile(name, count * per_cell, GatherCells<Value>{mesh.view(), first, per_cell, buffer, value});
        exec::download(host + first * width, buffer, count * width * sizeof(double));
    });
}

/// Sets one field from `host[leaf][cell]`.
inline void upload_cells(const Mesh& mesh, const double* host, double* field) {
    const MeshView view = mesh.view();
    const int cells = view.geometry.block_cells();
    in_batches(mesh, static_cast<std::size_t>(cells), [&](int first, int count, double* buffer) {
        exec::upload(buffer, host + std::ptrdiff_t{first} * cells, sizeof(double) * count * cells);
        exec::for_each_tile("checkpoint.load", count, [=] FLUMEN_DEVICE(const exec::Team& team) {
            team.for_each(cells, [&](int i) {
                field[view.leaves[first + team.tile].slot * cells + i] = buffer[team.tile * cells + i];
            });
        });
    });
}

}  // namespace flumen::amr
