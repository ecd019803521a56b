#include "linalg/planes/dissection.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <span>

namespace flumen::linalg {
namespace {

constexpr std::size_t leaf_size = 8;

struct Front {
    std::vector<int> unknowns;  // in the order of elimination
    int pivots = 0;
    std::array<int, 2> children{-1, -1};
    int depth = 0;
    int first_row = 0;
};

class Tree {
public:
    Tree(const std::vector<Place>& places, const std::vector<Reach>& columns, int width)
        : order(places.size(), -1), places_(places), columns_(columns), width_(width), marks_(places.size(), 0) {
        std::vector<int> all(places.size());
        std::iota(all.begin(), all.end(), 0);
        grow(std::move(all), 0);
    }

    std::span<const Reach> neighbours(int unknown) const {
        return std::span(columns_).subspan(static_cast<std::size_t>(unknown) * width_, width_);
    }

    std::vector<Front> fronts;  // children first
    std::vector<int> order;     // of each unknown's elimination

private:
    struct Split {
        std::array<std::vector<int>, 2> parts;
        std::vector<int> separator;
    };

    std::optional<Split> split_along(std::vector<int> region, int axis) {
        const auto coordinate = [&](int unknown) { return places_[unknown][axis]; };
        std::ranges::stable_sort(region, {}, coordinate);
        const int median = std::max(coordinate(region[region.size() / 2]), coordinate(region.front()) + 1);
        const auto upper = std::ranges::lower_bound(region, median, {}, coordinate);
        if (upper == region.end()) return std::nullopt;
        Split split{{std::vector(region.begin(), upper), {}}, {}};
        ++mark_;
        for (const int unknown : split.parts[0]) marks_[unknown] = mark_;
        for (const int unknown : std::span(upper, region.end())) {
            const bool touches =
                std::ranges::any_of(neighbours(unknown), [&](Reach to) { return marks_[to.row] == mark_; });
            (touches ? split.separator : split.parts[1]).push_back(unknown);
        }
        return split;
    }

    int grow(std::vector<int> region, int depth) {
        if (region.empty()) return -1;
        std::optional<Split> best;
        for (int axis = 0; axis < 2 && region.size() > leaf_size; ++axis)
            if (auto split = split_along(region, axis);
                split && (!best || split->separator.size() < best->separator.size()))
                best = std::move(split);

        Front front{.unknowns = best ? best->separator : std::move(region), .depth = depth};
        front.pivots = static_cast<int>(front.unknowns.size());
        for (int side = 0; side < 2 && best; ++side)
            front.children[side] = grow(std::move(best->parts[side]), depth + 1);
        for (const int unknown : front.unknowns) order[unknown] = eliminated_++;

        std::vector<int> rest;
        for (const int unknown : front.unknowns)
            for (const Reach to : neighbours(unknown)) rest.push_back(to.row);
        for (const int child : front.children)
            if (child >= 0) rest.insert(rest.end(), fronts[child].unknowns.begin(), fronts[child].unknowns.end());
        std::erase_if(rest, [&](int unknown) { return order[unknown] >= 0; });
        std::ranges::sort(rest);
        std::ranges::unique_copy(rest, std::back_inserter(front.unknowns));
        fronts.push_back(std::move(front));
        return static_cast<int>(fronts.size()) - 1;
    }

    const std::vector<Place>& places_;
    const std::vector<Reach>& columns_;
    int width_;
    std::vector<int> marks_;
    int mark_ = 0;
    int eliminated_ = 0;
};

}  // namespace

Dissection::Dissection(const std::vector<Place>& places, const std::vector<Reach>& columns, int width)
    : targets(columns.size(), {-1, -1}) {
    Tree tree(places, columns, width);
    std::vector<Front*> by_depth;
    for (Front& front : tree.fronts) {
        std::ranges::sort(front.unknowns, {}, [&](int unknown) { return tree.order[unknown]; });
        by_depth.push_back(&front);
    }
    std::ranges::stable_sort(by_depth, {}, &Front::depth);

    for (Front* front : by_depth) {
        front->first_row = static_cast<int>(rows.size());
        if (front->depth == std::ssize(levels))
            levels.push_back({.first_row = front->first_row,
                              .first_pivot = static_cast<int>(pivot_rows.size()),
                              .first_front = static_cast<int>(fronts.size())});
        Level& level = levels.back();
        const int size = static_cast<int>(front->unknowns.size());
        if (size > 0) {
            fronts.push_back(front->first_row);
            ++level.fronts;
        }
        level.rows += size;
        level.pivots += front->pivots;
        for (int index = 0; index < front->pivots; ++index) pivot_rows.push_back(front->first_row + index);
        level.most_pivots = std::max(level.most_pivots, front->pivots);
        level.largest_size = std::max(level.largest_size, size);
        for (int index = 0; index < size; ++index) {
            const int unknown = front->unknowns[index];
            rows.push_back({unknown, index, front->pivots, size, {-1, -1}, level.dense_size, factor_size});
            level.dense_size += size;
            factor_size += std::min(index + 1, front->pivots);
        }
    }

    std::vector<int> index_of(places.size(), -1);
    for (const Front& front : tree.fronts) {
        for (int index = 0; index < std::ssize(front.unknowns); ++index) index_of[front.unknowns[index]] = index;
        for (int side = 0; side < 2; ++side) {
            if (front.children[side] < 0) continue;
            const Front& child = tree.fronts[front.children[side]];
            for (int index = child.pivots; index < std::ssize(child.unknowns); ++index)
                rows[front.first_row + index_of[child.unknowns[index]]].children[side] = child.first_row + index;
        }
        for (const int unknown : front.unknowns)
            for (std::size_t entry = static_cast<std::size_t>(unknown) * width;
                 const Reach to : tree.neighbours(unknown)) {
                const int column = index_of[to.row];
                if (column >= 0 && column < front.pivots && column <= index_of[unknown])
                    targets[entry] = {front.first_row + index_of[unknown], column};
                ++entry;
            }
        for (const int unknown : front.unknowns) index_of[unknown] = -1;
    }
}

}  // namespace flumen::linalg
