// The criteria that compare a cell's gas with its neighbours'.
// The update of the gas has those at hand, so it applies one such criterion as it goes.
#pragma once

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "solvers/amr/hydro/ideal_gas.hpp"
#include "solvers/amr/refinement/marking.hpp"

namespace flumen::amr {

struct Differences {
    enum class Measure : std::uint8_t { gradient, second_derivative, velocity_jump };

    Measure measure;  // of density and pressure
    bool of_density;
    bool of_pressure;
    bool of_velocity;
    Thresholds limits;

    /// One measure of primitive `n`. `beside(n, axis, side)` gives a primitive below (side = -1) or above (side = 1).
    template <int dimensions, Measure how, class Beside>
    FLUMEN_INLINE Verdict judge_by(int n, const Primitive& w, double gamma, const Beside& beside) const {
        Verdict any{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis) {
            if constexpr (how == Measure::second_derivative) {
                any = any | second_derivative(beside(n, axis, -1), w[n], beside(n, axis, 1));
            } else {
                FLUMEN_UNROLL
                for (int side = -1; side <= 1; side += 2)
                    any = any |
                          (how == Measure::gradient
                               ? gradient(w[n], beside(n, axis, side))
                               : velocity_jump(w, gamma,
                                               {beside(1, axis, side), beside(2, axis, side), beside(3, axis, side)}));
            }
        }
        return any;
    }

    /// Calls `apply(measure as a constant, n)` for each measure that is asked for.
    template <class Apply>
    FLUMEN_INLINE void foreach_measure(const Apply& apply) const {
        FLUMEN_UNROLL
        for (int n = 0; n <= 4; n += 4) {
            if (!(n == 0 ? of_density : of_pressure)) continue;
            measure == Measure::gradient ? apply(Constant<Measure::gradient>(), n)
                                         : apply(Constant<Measure::second_derivative>(), n);
        }
        if (of_velocity) apply(Constant<Measure::velocity_jump>(), 1);
    }

    template <int dimensions, class Beside>
    FLUMEN_INLINE Verdict judge(const Primitive& w, double gamma, const Beside& beside) const {
        Verdict any{};
        foreach_measure(
            [&](auto how, int n) { any = any | judge_by<dimensions, decltype(how)::value>(n, w, gamma, beside); });
        return any;
    }

private:
    template <Measure how>
    using Constant = std::integral_constant<Measure, how>;

    FLUMEN_INLINE Verdict gradient(double own, double other) const {
        return limits.judge(std::fabs(own - other), larger(own, other));
    }

    /// The second difference over the first, with a filter for ripples (Löhner 1987).
    FLUMEN_INLINE Verdict second_derivative(double below, double centre, double above) const {
        constexpr double ripple = 0.01;
        const double left = centre - below;
        const double right = above - centre;
        return limits.judge(std::fabs(right - left),
                            std::fabs(left) + std::fabs(right) + ripple * (below + 2 * centre + above));
    }

    /// |Δv| over the speed of sound, squared.
    FLUMEN_INLINE Verdict velocity_jump(const Primitive& w, double gamma, const Real3& other) const {
        const Real3 jump{other[0] - w[1], other[1] - w[2], other[2] - w[3]};
        return Thresholds{limits.above * limits.above, limits.below * limits.below}.judge(
            w.density() * (jump[0] * jump[0] + jump[1] * jump[1] + jump[2] * jump[2]), gamma * w.pressure());
    }
};

/// A criterion for the update to apply to the state that it starts from. None if `marking.marks` is null.
struct Watch {
    Differences differences;
    Marking marking;
};

}  // namespace flumen::amr
