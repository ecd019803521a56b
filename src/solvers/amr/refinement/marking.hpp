// From the verdicts on cells to the marks of their block.
#pragma once

#include <cstdint>
#include <type_traits>

#include "solvers/amr/mesh/balance.hpp"

namespace flumen::amr {

/// A cell that is neither lets its block coarsen. The gap between the two gives hysteresis.
struct Verdict {
    // On the CPU as wide as the doubles that they come from, or the loops do not vectorise.
    using Flag = std::conditional_t<exec::on_gpu, bool, std::int64_t>;
    Flag refine;
    Flag hold;

    FLUMEN_INLINE Verdict operator|(const Verdict& other) const {
        return {static_cast<Flag>(refine | other.refine), static_cast<Flag>(hold | other.hold)};
    }
};

struct Thresholds {
    double above;
    double below;

    /// Judges numerator/denominator without dividing.
    FLUMEN_INLINE Verdict judge(double numerator, double denominator) const {
        return {Verdict::Flag{numerator > above * denominator}, Verdict::Flag{numerator > below * denominator}};
    }
};

struct Marking {
    Marks* marks;   // of each leaf; criteria only add to them
    int max_level;  // that this criterion may ask for
    int buffer;     // cells around a cell that asks

    /// Bits to be or-ed over a block: the directions that a refining cell's buffer reaches, and one for holding.
    FLUMEN_INLINE std::uint32_t request(const Verdict& verdict, int block, const Int3& at) const {
        const auto spread = [&](std::uint32_t bits, int along, int step) {
            return bits | (along < buffer ? bits >> step : 0) | (along >= block - buffer ? bits << step : 0);
        };
        const std::uint32_t reached = spread(spread(spread(1U << no_direction, at[0], 1), at[1], 3), at[2], 9);
        return (verdict.refine ? reached : 0) | (verdict.hold ? 1U << direction_count : 0);
    }

    FLUMEN_INLINE Marks marks_for(std::uint32_t requests, int level) const {
        const std::uint32_t reached = requests & ((1U << direction_count) - 1);
        const std::uint32_t held = requests >> direction_count << no_direction;
        if (level > max_level) return {};
        return level < max_level ? Marks{reached, held} : Marks{0, reached | held};
    }
};

}  // namespace flumen::amr
