#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "amr/random_marks.hpp"
#include "amr/serial_octree.hpp"
#include "ranks.hpp"

namespace flumen::amr {
namespace {

Geometry random_geometry() {
    Geometry geometry{.dimensions = *rc::gen::element(2, 3), .block_shift = 2, .levels = *rc::gen::element(1, 3, 5)};
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        geometry.roots[axis] = *rc::gen::element(1, 2, 3, 5);
        geometry.periodic[axis] = *rc::gen::element(false, true);
    }
    return geometry;
}

/// Whether this rank holds its stretch of `expected`, and about its share.
bool holds_its_part(const Mesh& mesh, const std::vector<SerialOctree::Node>& expected) {
    std::vector<SerialOctree::Node> own;
    for (const Leaf& leaf : mesh.tree().download())
        own.push_back({leaf.key.level, leaf.key.at[0], leaf.key.at[1], leaf.key.at[2]});
    const auto first = mesh.ranks().sum_before(std::ssize(own));
    return mesh.total_blocks() == std::ssize(expected) &&
           std::equal(own.begin(), own.end(), expected.begin() + first) &&
           std::ssize(own) <= std::ssize(expected) / mesh.ranks().size() + 8;
}

RC_GTEST_PROP(Tree, RandomRegridsMatchTheSerialOctree, (std::uint16_t seed)) {
    const Geometry geometry = random_geometry();
    SerialOctree oracle(geometry.dimensions, std::to_array(geometry.roots.items),
                        std::to_array(geometry.periodic.items));
    Mesh mesh(geometry, all_ranks());
    mesh.plant();
    exec::FieldSet fields(std::vector<exec::FieldInfo>{{"zero", ""}});
    mesh.fit(fields);
    fields.set_to_zero();
    for (int round = seed; round < seed + 6; ++round) {
        const auto before = oracle.in_morton_order();
        RC_ASSERT(!all_ranks().any(!holds_its_part(mesh, before)));
        oracle.adapt([&](const SerialOctree::Node& node) {
            return random_wish({{node[1], node[2], node[3]}, node[0]}, round, geometry.levels);
        });
        const bool changed = regrid_at_random(mesh, round, {{{&fields, &piecewise_constant_rules()}}, 0});
        RC_ASSERT(changed == (oracle.in_morton_order() != before));
    }
}

}  // namespace
}  // namespace flumen::amr
