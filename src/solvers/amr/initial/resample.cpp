#include "solvers/amr/initial/resample.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "solvers/amr/mesh/host_copy.hpp"

namespace flumen::amr {
namespace {

/// Overlaps smaller than this share of a cell are rounding.
constexpr double sliver = 1e-9;

struct Overlap {
    std::size_t from;
    std::size_t to;
    double share;  // of the new cell
};

/// The lower edge of a block, in the stored mesh's base cells.
double edge_of(const Geometry& stored, const Geometry& geometry, const BlockKey& key, int axis) {
    return (geometry.lower[axis] - stored.lower[axis]) * stored.inverse_base_spacing[axis] +
           key.at[axis] * geometry.block() * (geometry.spacing(key.level, axis) / stored.base_spacing[axis]);
}

/// Of the cells of two blocks, along one axis.
std::vector<Overlap> overlaps(const Geometry& stored, const BlockKey& old_key, const Geometry& geometry,
                              const BlockKey& key, int axis) {
    if (axis >= geometry.dimensions) return {{0, 0, 1}};
    const double old_size = std::ldexp(1, -old_key.level);
    const double size = geometry.spacing(key.level, axis) / stored.base_spacing[axis];
    const double offset = edge_of(stored, geometry, key, axis) - edge_of(stored, stored, old_key, axis);
    std::vector<Overlap> found;
    for (int to = 0; to < geometry.block(); ++to) {
        const double lower = offset + to * size;
        const int first = static_cast<int>(std::clamp<double>(std::floor(lower / old_size), 0, stored.block()));
        for (int from = first; from < stored.block() && from * old_size < lower + size; ++from) {
            const double shared = std::min(lower + size, (from + 1) * old_size) - std::max(lower, from * old_size);
            if (shared > sliver * std::min(size, old_size))
                found.push_back({static_cast<std::size_t>(from), static_cast<std::size_t>(to), shared / size});
        }
    }
    return found;
}

/// For each stored leaf, this rank's leaves that it overlaps.
class Matcher {
public:
    Matcher(const StoredMesh& stored, const Geometry& geometry)
        : stored_(stored.geometry()), geometry_(geometry), keys_(stored.keys(0, stored.leaf_count())) {}

    void add(const BlockKey& key, std::size_t leaf) {
        Int3 first{};
        Int3 last{};
        for (int axis = 0; axis < geometry_.dimensions; ++axis) {
            BlockKey next = key;
            ++next.at[axis];
            const auto root_at = [&](const BlockKey& block) {
                return std::clamp(static_cast<int>(edge_of(stored_, geometry_, block, axis) / stored_.block()), 0,
                                  stored_.roots[axis] - 1);
            };
            first[axis] = root_at(key);
            last[axis] = root_at(next);
        }
        for (int k = first[2]; k <= last[2]; ++k)
            for (int j = first[1]; j <= last[1]; ++j)
                for (int i = first[0]; i <= last[0]; ++i) descend({{i, j, k}, 0}, key, leaf);
    }

    const BlockKey& stored_key(std::size_t index) const { return keys_[index]; }
    const std::multimap<std::size_t, std::size_t>& matches() const { return matches_; }

private:
    void descend(const BlockKey& old_key, const BlockKey& key, std::size_t leaf) {
        for (int axis = 0; axis < geometry_.dimensions; ++axis)
            if (overlaps(stored_, old_key, geometry_, key, axis).empty()) return;
        const auto found = std::ranges::lower_bound(
            keys_, stored_.anchor(old_key), [](const Int3& a, const Int3& b) { return morton_less(a, b); },
            [&](const BlockKey& block) { return stored_.anchor(block); });
        if (*found == old_key)
            matches_.emplace(static_cast<std::size_t>(found - keys_.begin()), leaf);
        else
            for (int child = 0; child < stored_.children(); ++child) descend(old_key.child(child), key, leaf);
    }

    Geometry stored_;
    Geometry geometry_;
    std::vector<BlockKey> keys_;
    std::multimap<std::size_t, std::size_t> matches_;
};

void add_block(const std::array<std::vector<Overlap>, 3>& along, const double* from, std::size_t from_edge, double* to,
               std::size_t to_edge) {
    for (const Overlap& z : along[2])
        for (const Overlap& y : along[1])
            for (const Overlap& x : along[0])
                to[x.to + to_edge * (y.to + to_edge * z.to)] +=
                    x.share * y.share * z.share * from[x.from + from_edge * (y.from + from_edge * z.from)];
}

}  // namespace

void resample(const StoredMesh& stored, const Mesh& mesh, exec::FieldSet& fields) {
    const Geometry& geometry = mesh.geometry();
    const auto keys = download_keys(mesh);
    Matcher matcher(stored, geometry);
    for (std::size_t leaf = 0; leaf < keys.size(); ++leaf) matcher.add(keys[leaf], leaf);

    const auto old_cells = static_cast<std::size_t>(stored.geometry().block_cells());
    const std::size_t batch = (std::size_t{1} << 20) / old_cells;
    mesh.fit(fields);
    for (int field = 0; field < fields.count(); ++field) {
        std::vector<double> values(keys.size() * geometry.block_cells());
        std::vector<double> old;
        std::size_t first = 0;
        for (const auto& [index, leaf] : matcher.matches()) {
            if (index >= first + old.size() / old_cells) {
                first = index;
                old = stored.values(fields.fields()[field].name, first, std::min(batch, stored.leaf_count() - first));
            }
            const auto along = [&](int axis) {
                return overlaps(stored.geometry(), matcher.stored_key(index), geometry, keys[leaf], axis);
            };
            add_block({along(0), along(1), along(2)}, &old[(index - first) * old_cells],
                      static_cast<std::size_t>(stored.geometry().block()), &values[leaf * geometry.block_cells()],
                      static_cast<std::size_t>(geometry.block()));
        }
        upload_cells(mesh, values.data(), &fields.view()(field, 0));
    }
}

}  // namespace flumen::amr
