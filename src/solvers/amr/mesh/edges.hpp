// Fields on the faces of cells, and the edge fields whose curl changes them.
// A cell holds both of its faces along each axis, so it needs no neighbour to be free of divergence. The two copies of
// a face stay equal, because both sides take the same edge fields: at a level jump, those of the finest cells.
#pragma once

#include "solvers/amr/mesh/foreach_patch.hpp"

namespace flumen::amr {

/// The three lower faces, and then the upper ones. In 2D the component along z has only one value.
struct FaceFields {
    exec::FieldView fields;
    int first;
    int dimensions;

    FLUMEN_INLINE double& operator()(int axis, int side, int cell) const {
        return fields(first + axis + (side != 0 && axis < dimensions ? 3 : 0), cell);
    }
};

/// The edges on the surface of each leaf. An edge is named by its axis and the cell at whose lower corner it starts.
struct Skins {
    double* values;  // null where the mesh has no jump
    int block;
    int dimensions;

    FLUMEN_INLINE int per_leaf() const { return 4 * block * (dimensions == 3 ? 3 * block : 2); }

    /// In 2D a second set follows. Δt times its curl leads to the mean over a step of the field that the fluxes took.
    FLUMEN_INLINE Skins half_step() const { return {values + 4 * block, block, dimensions}; }

    FLUMEN_INLINE bool holds(int axis, const Int3& at) const {
        const int u = at[(axis + 1) % 3];
        const int v = at[(axis + 2) % 3];
        return (dimensions == 3 || axis == 2) && (u == 0 || u == block || v == 0 || v == block);
    }

    FLUMEN_INLINE double& operator()(int leaf, int axis, const Int3& at) const {
        const int u = at[(axis + 1) % 3];
        const int v = at[(axis + 2) % 3];
        const int around = v == 0 || u == block ? u + v : 4 * block - u - v;
        const int line = dimensions == 3 ? axis * block + at[axis] : 0;
        return values[std::int64_t{leaf} * per_leaf() + (4 * block * line + around)];
    }
};

inline Skins make_skins(const Mesh& mesh, exec::Array<double>& storage) {
    Skins skins{nullptr, mesh.geometry().block(), mesh.geometry().dimensions};
    if (!mesh.has_jumps()) return skins;
    storage.resize(static_cast<std::size_t>(mesh.tree().count_with_foreign()) * skins.per_leaf());
    skins.values = storage.data();
    return skins;
}

FLUMEN_INLINE bool touches(const MeshView& mesh, int leaf, Beside wanted) {
    bool found = false;
    for (int direction = 0; direction < direction_count; ++direction)
        found = found || mesh.beside[leaf * direction_count + direction] == wanted;
    return found;
}

/// The mean of the finer edges that lie along this one, less its own value; zero if there are none.
template <int axis>
FLUMEN_INLINE double excess_of_finer(const TreeView& tree, const Skins& skins, int leaf, const Int3& at) {
    if (!skins.holds(axis, at)) return 0;
    constexpr int a = (axis + 1) % 3;
    constexpr int b = (axis + 2) % 3;
    const auto outward = [&](int along) {
        return static_cast<int>(along == skins.block) - static_cast<int>(along == 0);
    };
    for (int which = 1; which < 4; ++which) {  // across either face, or only across the edge
        Int3 offset{};
        offset[a] = (which & 1) * outward(at[a]);
        offset[b] = (which >> 1) * outward(at[b]);
        const int direction = direction_of(offset[0], offset[1], offset[2]);
        if (tree.beside[leaf * direction_count + direction] != Beside::finer) continue;
        Int3 fine{};
        int child = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 3; ++n) {
            fine[n] = 2 * (at[n] - offset[n] * skins.block);
            if (fine[n] < skins.block) continue;
            child |= 1 << n;
            fine[n] -= skins.block;
        }
        const int other = tree.finer_neighbor(leaf, direction, child);
        // Differences first: they are exact, and the curl divides any rounding by the size of a cell.
        const double own = skins(leaf, axis, at);
        const double first = skins(other, axis, fine) - own;
        fine[axis] += skins.dimensions - 2;
        return 0.5 * (first + (skins(other, axis, fine) - own));
    }
    return 0;
}

/// What the edges along `axis` add to the curl on the faces of a cell: `change[axis of the face][side]`.
template <int axis, class Edge>
FLUMEN_INLINE void add_curl(Vec<Vec<double, 2>, 3>& change, const Real3& inverse_spacing, const Edge& edge) {
    constexpr int a = (axis + 1) % 3;
    constexpr int b = (axis + 2) % 3;
    Vec<double, 4> corners;
    FLUMEN_UNROLL
    for (int n = 0; n < 4; ++n) {
        Int3 step{};
        step[a] = n & 1;
        step[b] = n >> 1;
        corners[n] = edge(step);
    }
    FLUMEN_UNROLL
    for (int side = 0; side < 2; ++side) {
        change[a][side] += (corners[side + 2] - corners[side]) * inverse_spacing[b];
        change[b][side] -= (corners[2 * side + 1] - corners[2 * side]) * inverse_spacing[a];
    }
}

struct EdgeJob {
    Skins skins;  // as each leaf used them
    FaceFields faces;
    double factor;                    // with which the curl went into the faces
    const int* only_where = nullptr;  // if not null, leaves with a zero here are skipped
};

/// Collective. Makes coarse cells take the edge fields of finer ones, and calls `corrected(leaf, index)` for each.
template <class Corrected>
void match_edges(const char* name, const Mesh& mesh, const EdgeJob& job, const Corrected& corrected) {
    if (job.skins.values == nullptr) return;
    mesh.share(job.skins.values, job.skins.per_leaf());
    const TreeView tree = mesh.tree().view();
    const MeshView view = mesh.view();
    exec::for_each_tile(name, tree.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int leaf = team.tile;
        if ((job.only_where != nullptr && job.only_where[leaf] == 0) || !touches(view, leaf, Beside::finer)) return;
        const Real3 inverse_spacing = view.geometry.inverse_spacing(view.leaves[leaf].key.level);
        team.for_each(view.geometry.block_cells(), [&](int number) {
            const Int3 at = view.geometry.cell_in_block(number);
            const auto is_outer = [&](int along) { return along == 0 || along == job.skins.block - 1; };
            if (!is_outer(at[0]) && !is_outer(at[1]) && !(job.skins.dimensions == 3 && is_outer(at[2]))) return;
            const auto moved = [&](const Int3& step) {
                return Int3{at[0] + step[0], at[1] + step[1], at[2] + step[2]};
            };
            Vec<Vec<double, 2>, 3> change{};
            add_curl<0>(change, inverse_spacing,
                        [&](const Int3& step) { return excess_of_finer<0>(tree, job.skins, leaf, moved(step)); });
            add_curl<1>(change, inverse_spacing,
                        [&](const Int3& step) { return excess_of_finer<1>(tree, job.skins, leaf, moved(step)); });
            add_curl<2>(change, inverse_spacing,
                        [&](const Int3& step) { return excess_of_finer<2>(tree, job.skins, leaf, moved(step)); });
            const int index = view.cell(leaf, at);
            bool changed = false;
            FLUMEN_UNROLL
            for (int face = 0; face < face_count; ++face) {
                if (change[face / 2][face % 2] == 0) continue;
                job.faces(face / 2, face % 2, index) += job.factor * change[face / 2][face % 2];
                changed = true;
            }
            if (changed) corrected(leaf, index);
        });
    });
}

/// Collective. Sets the faces normal to the first `axes` to `factor` times the curl of `edge(leaf, key, axis, at)`.
template <class Edge>
void set_to_curl(const char* name, const Mesh& mesh, const EdgeJob& job, int axes, const Edge& edge) {
    foreach_patch(name, mesh, {.halo = 1, .temporaries = 3}, [=] FLUMEN_DEVICE(const Patch& patch) {
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            patch.foreach_place({}, {axis != 0, axis != 1, axis != 2}, [&](int p, const Int3& at) {
                const double value = patch.temporary(axis)[p] =
                    axis == 2 || axes == 3 ? edge(patch.leaf, patch.key, axis, at) : 0;
                if (job.skins.values != nullptr && job.skins.holds(axis, at)) job.skins(patch.leaf, axis, at) = value;
            });
        const Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);
        patch.foreach_cell(0, [&](int p, int cell) {
            const auto place = [&](const Int3& step) {
                return p + step[0] + step[1] * patch.stride(1) + step[2] * patch.stride(2);
            };
            Vec<Vec<double, 2>, 3> curl{};
            add_curl<0>(curl, inverse_spacing, [&](const Int3& step) { return patch.temporary(0)[place(step)]; });
            add_curl<1>(curl, inverse_spacing, [&](const Int3& step) { return patch.temporary(1)[place(step)]; });
            add_curl<2>(curl, inverse_spacing, [&](const Int3& step) { return patch.temporary(2)[place(step)]; });
            FLUMEN_UNROLL
            for (int face = 0; face < face_count; ++face)
                if (face / 2 < axes) job.faces(face / 2, face % 2, cell) = job.factor * curl[face / 2][face % 2];
        });
    });
    match_edges("edges.match", mesh, job, [=] FLUMEN_DEVICE(int /*leaf*/, int /*cell*/) {});
}

}  // namespace flumen::amr
