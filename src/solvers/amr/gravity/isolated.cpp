#include "solvers/amr/gravity/isolated.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "solvers/amr/elliptic/octet.hpp"
#include "solvers/amr/gravity/leaf_order.hpp"

namespace flumen::amr {
namespace {

FLUMEN_INLINE Real3 point_on_face(const Geometry& geometry, const BlockKey& key, int face, int place) {
    Real3 point = geometry.position(key, cell_on_face(geometry, face, place));
    point[face / 2] += (face % 2 - 0.5) * geometry.spacing(key.level, face / 2);
    return point;
}

/// Calls `add(index, face, slot, point, spacing)` for each face of a cell that lies in a wall.
template <class Add>
void foreach_wall_face(const char* name, const Mesh& mesh, const Add& add) {
    const PoissonGrid grid{{mesh.tree().view(), mesh.geometry().block_shift}};
    exec::for_each_tile(name, mesh.blocks().count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Geometry& geometry = grid.tree.geometry;
        const BlockKey key = grid.tree.leaves[team.tile].key;
        for (int face = 0; face < face_count; ++face) {
            if (grid.beside(team.tile, face) != Beside::wall) continue;
            const double spacing = geometry.spacing(key.level, face / 2);
            team.for_each(geometry.face_cells(), [&](int place) {
                add(grid.index(team.tile, cell_on_face(geometry, face, place)), face,
                    (std::int64_t{team.tile} * face_count + face) * geometry.face_cells() + place,
                    point_on_face(geometry, key, face, place), spacing);
            });
            team.barrier();
        }
    });
}

/// From a point to the nearest wall.
FLUMEN_INLINE double gap_to_walls(const Geometry& geometry, const Real3& point) {
    double gap = exec::infinity;
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis)
        gap = smaller(gap, smaller(point[axis] - geometry.lower[axis], geometry.upper(axis) - point[axis]));
    return gap;
}

/// A cube of cells in a leaf.
struct Piece {
    int leaf;
    Int3 first;
    int edge;
};

/// Halves a piece until it lies twice its size from the walls, or is two cells wide.
void cut(const Geometry& geometry, const BlockKey& key, const Piece& piece, std::vector<Piece>& pieces) {
    const auto corner = [&](int number, int by) {
        return Int3{piece.first[0] + (number & 1) * by, piece.first[1] + (number >> 1 & 1) * by,
                    piece.first[2] + (number >> 2) * by};
    };
    const double gap = std::min(gap_to_walls(geometry, geometry.position(key, piece.first)),
                                gap_to_walls(geometry, geometry.position(key, corner(7, piece.edge - 1))));
    if (piece.edge <= 2 || gap > 2 * piece.edge * geometry.cell_size(key.level)) return pieces.push_back(piece);
    for (int number = 0; number < 8; ++number)
        cut(geometry, key, {piece.leaf, corner(number, piece.edge / 2), piece.edge / 2}, pieces);
}

/// Of `count` parts, which `part(n)` gives.
template <class Part>
FLUMEN_INLINE Clump joined(int count, const Part& part) {
    Clump whole;
    for (int n = 0; n < count; ++n) {
        const Clump one = part(n);
        whole.mass += one.mass;
        for (int axis = 0; axis < 3; ++axis) whole.centre[axis] += one.mass * one.centre[axis];
    }
    if (!(whole.mass > 1e-290)) return {};  // rounding would misplace its centre
    for (int axis = 0; axis < 3; ++axis) whole.centre[axis] /= whole.mass;
    for (int n = 0; n < count; ++n)
        if (const Clump one = part(n); one.mass > 0) whole.include(one);
    return whole;
}

/// Collective. The pieces of all ranks that hold mass, in an order that is the same on any rank count.
std::vector<Clump> gather_pieces(const Mesh& mesh, const double* source) {
    const auto leaves = mesh.tree().download();
    std::vector<Piece> list;
    for (int leaf = 0; leaf < mesh.blocks().count; ++leaf)
        cut(mesh.geometry(), leaves[leaf].key, {leaf, {}, mesh.geometry().block()}, list);
    exec::Array<Piece> on_device;
    on_device.upload(list);
    exec::Array<Clump> found;
    found.resize(list.size());
    const Piece* pieces = on_device.data();
    Clump* clumps = found.data();
    const PoissonGrid grid{{mesh.tree().view(), mesh.geometry().block_shift}};
    exec::for_each("gravity.clumps", on_device.count(), [=] FLUMEN_DEVICE(std::int64_t i) {
        const Geometry& geometry = grid.tree.geometry;
        const Piece piece = pieces[i];
        const BlockKey key = grid.tree.leaves[piece.leaf].key;
        const int edge = piece.edge;
        clumps[i] = joined(edge * edge * edge, [&](int n) {
            const Int3 at{piece.first[0] + n % edge, piece.first[1] + n / edge % edge,
                          piece.first[2] + n / edge / edge};
            Clump cell;
            cell.mass = larger(0.0, source[grid.index(piece.leaf, at)]) * geometry.cell_volume(key.level);
            cell.centre = geometry.position(key, at);
            return cell;
        });
    });

    std::vector<Clump> all = found.download();
    std::erase_if(all, [](const Clump& clump) { return clump.mass == 0; });
    if (mesh.ranks().size() == 1) return all;
    constexpr std::size_t width = sizeof(Clump) / sizeof(double);
    std::vector<double> numbers(all.size() * width);
    if (!all.empty()) std::memcpy(numbers.data(), all.data(), sizeof(Clump) * all.size());
    numbers = mesh.ranks().all_to_all(std::vector(static_cast<std::size_t>(mesh.ranks().size()), numbers));
    all.resize(numbers.size() / width);
    if (!all.empty()) std::memcpy(static_cast<void*>(all.data()), numbers.data(), sizeof(Clump) * all.size());
    return all;
}

/// Appends the clump of all `pieces` and then its halves. Beyond its reach, its octupole's potential is below `error`.
void grow(std::span<Clump> pieces, double error, std::vector<Clump>& tree) {
    const std::size_t own = tree.size();
    tree.push_back(pieces[0]);
    if (pieces.size() > 1) {
        constexpr double bias = 1 + 1e-6;  // in a symmetric body round-off would break the ties, and so choose the tree
        int axis = 0;
        double widest = -1;
        double middle = 0;
        for (int along = 0; along < 3; ++along) {
            const auto [low, high] =
                std::ranges::minmax_element(pieces, {}, [&](const Clump& piece) { return piece.centre[along]; });
            if (high->centre[along] - low->centre[along] <= bias * widest) continue;
            axis = along;
            widest = high->centre[along] - low->centre[along];
            middle = low->centre[along] + bias * widest / 2;
        }
        const auto upper = std::ranges::partition(pieces, [&](const Clump& one) { return one.centre[axis] < middle; });
        const std::size_t lower = std::clamp<std::size_t>(pieces.size() - upper.size(), 1, pieces.size() - 1);
        grow(pieces.first(lower), error, tree);
        const std::size_t second = tree.size();
        grow(pieces.subspan(lower), error, tree);
        Clump& whole = tree[own] = joined(2, [&](int n) { return tree[n == 0 ? own + 1 : second]; });
        whole.reach = std::max(1.2 * whole.radius, std::sqrt(std::sqrt(whole.radius * whole.trace() / error)));
    }
    tree[own].next = static_cast<int>(tree.size());
}

/// `Outside` for kernels.
struct OutsideView {
    Multipoles series;
    const Clump* clumps;
    int count;
    const double* sums;

    explicit OutsideView(const Outside& outside)
        : series(outside.series),
          clumps(outside.clumps.data()),
          count(outside.clumps.count()),
          sums(outside.sums.data()) {}

    /// The potential or, with an `axis` of zero or more, its fall over a `step` along it, divided by that step.
    FLUMEN_INLINE double at(const Real3& point, int axis = -1, double step = 0) const {
        Real3 before = point;
        Real3 after = point;
        if (axis >= 0) {
            before[axis] -= step / 2;
            after[axis] += step / 2;
        }
        const auto value = [&](const auto& mass) {
            return axis < 0 ? mass.potential(point) : (mass.potential(before) - mass.potential(after)) / step;
        };
        if (count == 0) return value(series);
        double sum = 0;
        for (int n = 0; n < count;) {
            const Clump& clump = clumps[n];
            const bool is_near = Clump::square(clump.offset(point)) < clump.reach * clump.reach;
            if (!is_near) sum += value(clump);
            n = is_near ? n + 1 : clump.next;
        }
        return sum;
    }

    FLUMEN_INLINE double potential(std::int64_t slot, const Real3& point) const {
        return count > 0 ? sums[slot] : series.potential(point);
    }
};

void sum_on_walls(const Mesh& mesh, Outside& outside) {
    outside.sums.resize(static_cast<std::size_t>(mesh.blocks().count) * face_count * mesh.geometry().face_cells());
    double* sums = outside.sums.data();
    const OutsideView view(outside);
    const LeafGrid grid{mesh.tree().view(), mesh.geometry().block_shift};
    // Each point walks the tree, so the walls of a leaf are too much for one team.
    const int in_face = mesh.geometry().face_cells();
    const int count = smaller(in_face, 128);
    exec::for_each_tile("gravity.wall_sums", outside.sums.count() / count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = team.tile * count;
        const int leaf = first / in_face / face_count;
        const int face = first / in_face % face_count;
        if (grid.beside(leaf, face) != Beside::wall) return;
        team.for_each(count, [&](int n) {
            sums[first + n] =
                view.at(point_on_face(grid.tree.geometry, grid.tree.leaves[leaf].key, face, first % in_face + n));
        });
    });
}

}  // namespace

Outside expand(const Mesh& mesh, const double* source, double total) {
    const auto sums = sum_cells<3>("gravity.centre", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = source[in_leaf_order(cell)] * cell.mesh.geometry.cell_volume(cell.key.level);
        const Real3 x = cell.position();
        return Real3{mass * x[0], mass * x[1], mass * x[2]};
    });
    const Multipoles about{{sums[0] / total, sums[1] / total, sums[2] / total}};
    const double room = gap_to_walls(mesh.geometry(), about.centre);
    // What the series leaves out goes as r^5, and is felt most by mass that lies near a wall.
    const double left_out = sum_cells<1>("gravity.remainder", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = source[in_leaf_order(cell)] * cell.mesh.geometry.cell_volume(cell.key.level);
        const Real3 x = cell.position();
        const double squared =
            Clump::square({x[0] - about.centre[0], x[1] - about.centre[1], x[2] - about.centre[2]}) / (room * room);
        const double nearness = smaller(room / gap_to_walls(cell.mesh.geometry, x), 16.0);
        return Vec<double, 1>{mass * squared * squared * std::sqrt(squared) * larger(1.0, nearness * nearness)};
    })[0];
    Outside found;
    found.series = about;
    if (left_out > 0.01 * total) {
        const Geometry& geometry = mesh.geometry();
        double longest = 0;
        for (int axis = 0; axis < 3; ++axis) longest = std::max(longest, geometry.upper(axis) - geometry.lower[axis]);
        std::vector<Clump> pieces = gather_pieces(mesh, source);
        std::vector<Clump> tree;
        if (!pieces.empty()) grow(pieces, 2e-3 * total / longest, tree);
        found.clumps.upload(tree);
        sum_on_walls(mesh, found);
        return found;
    }
    const auto moments = sum_cells<Multipoles::count>("gravity.multipoles", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double mass = source[in_leaf_order(cell)] * cell.mesh.geometry.cell_volume(cell.key.level);
        Multipoles::Terms terms = about.harmonics(cell.position());
        FLUMEN_UNROLL
        for (int n = 0; n < Multipoles::count; ++n) terms[n] *= mass;
        return terms;
    });
    std::ranges::copy(moments, found.series.moments.items);
    return found;
}

void add_walls_to_source(const Mesh& mesh, const Outside& outside, int axis, double* source) {
    const OutsideView view(outside);
    foreach_wall_face(
        "gravity.walls", mesh,
        [=] FLUMEN_DEVICE(int index, int /*face*/, std::int64_t slot, const Real3& point, double spacing) {
            const double value = axis < 0 ? view.potential(slot, point) : view.at(point, axis, 1e-3 * spacing);
            source[index] -= toward_wall * value / (spacing * spacing);
        });
}

void add_walls_to_pull(const Mesh& mesh, const Outside& outside, exec::FieldView pull) {
    const OutsideView view(outside);
    foreach_wall_face("gravity.wall_pull", mesh,
                      [=] FLUMEN_DEVICE(int index, int face, std::int64_t slot, const Real3& point, double spacing) {
                          pull(face / 2, index) -=
                              (face % 2 - 0.5) * toward_wall * view.potential(slot, point) / spacing;
                      });
}

}  // namespace flumen::amr
