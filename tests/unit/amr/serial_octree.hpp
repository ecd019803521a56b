// The oracle: a whole octree in a std::set, changed by the definition of 2:1 balance. It shares no code with the mesh.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <set>
#include <vector>

class SerialOctree {
public:
    using Node = std::array<int, 4>;  // level, x, y, z

    SerialOctree(int dimensions, std::array<int, 3> roots, std::array<bool, 3> periodic)
        : dimensions_(dimensions), roots_(roots), periodic_(periodic) {
        for (int n = 0; n < roots[0] * roots[1] * roots[2]; ++n)
            leaves_.insert({0, n % roots[0], n / roots[0] % roots[1], n / roots[0] / roots[1]});
    }

    /// `wish` is 1 to refine, 0 to stay and -1 to let coarsen. The result is the coarsest balanced tree that grants
    /// all.
    void adapt(const std::function<int(const Node&)>& wish) {
        std::set<Node> split;
        for (const Node& leaf : leaves_) {
            if (wish(leaf) > 0) require_split(split, leaf);
            if (leaf[0] > 0 && wish(leaf) == 0) require_split(split, parent(leaf));
            if (leaf[0] > 1) require_split(split, parent(parent(leaf)));  // one level at a time
        }
        std::vector<Node> pending;
        for (Node leaf : leaves_) {
            while (leaf[0] > 0) leaf = parent(leaf);
            pending.push_back(leaf);
        }
        leaves_.clear();
        for (std::set<Node> seen; !pending.empty();) {
            const Node node = pending.back();
            pending.pop_back();
            if (!seen.insert(node).second) continue;
            if (!split.contains(node)) leaves_.insert(node);
            for (int n = 0; n < 1 << dimensions_ && split.contains(node); ++n)
                pending.push_back({node[0] + 1, 2 * node[1] + n % 2, 2 * node[2] + n / 2 % 2, 2 * node[3] + n / 4});
        }
    }

    std::vector<Node> in_morton_order() const {
        std::vector<Node> ordered(leaves_.begin(), leaves_.end());
        std::ranges::sort(ordered, {}, [](const Node& node) {
            std::uint64_t code = 0;
            for (int bit = 0; bit < 20; ++bit)
                for (int axis = 0; axis < 3; ++axis)
                    code |= static_cast<std::uint64_t>(node[1 + axis] << (10 - node[0]) >> bit & 1) << (3 * bit + axis);
            return code;
        });
        return ordered;
    }

private:
    static Node parent(const Node& node) { return {node[0] - 1, node[1] / 2, node[2] / 2, node[3] / 2}; }

    /// A split node needs each node around it to exist, so their parents are split too.
    void require_split(std::set<Node>& split, const Node& node) const {
        if (!split.insert(node).second || node[0] == 0) return;
        for (int n = 0; n < 27; ++n) {
            Node around{node[0], node[1] + n % 3 - 1, node[2] + n / 3 % 3 - 1, node[3] + n / 9 - 1};
            bool exists = dimensions_ == 3 || around[3] == 0;
            for (int axis = 0; axis < dimensions_; ++axis) {
                const int extent = roots_[axis] << node[0];
                if (periodic_[axis]) around[1 + axis] = (around[1 + axis] + extent) % extent;
                exists = exists && around[1 + axis] >= 0 && around[1 + axis] < extent;
            }
            if (exists) require_split(split, parent(around));
        }
    }

    int dimensions_;
    std::array<int, 3> roots_;
    std::array<bool, 3> periodic_;
    std::set<Node> leaves_;
};
