#include "numerics/interpolation.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::numerics {

Bracket Bracket::clamped() const { return {below, std::clamp(weight, 0.0, 1.0)}; }

double Bracket::of(std::span<const double> values) const { return std::lerp(values[below], values[below + 1], weight); }

Bracket bracket(std::span<const double> nodes, double at) {
    const auto above = std::upper_bound(nodes.begin() + 1, nodes.end() - 1, at);
    const double width = *above - above[-1];  // zero only where the first or the last node is repeated
    return {static_cast<std::size_t>(above - nodes.begin()) - 1,
            width > 0 ? (at - above[-1]) / width : static_cast<double>(at >= *above)};
}

}  // namespace flumen::numerics
