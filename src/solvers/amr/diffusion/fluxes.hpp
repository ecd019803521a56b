// The diffusive fluxes along an axis, at a point of points.hpp. A term's inputs are its coefficient and then what
// diffuses. `first_output` is the field of the state that its first flux changes.
#pragma once

#include "solvers/amr/diffusion/points.hpp"
#include "solvers/amr/diffusion/transport.hpp"

namespace flumen::amr {

/// -κ ∇T
struct Conduction {
    static constexpr int process = process::conduction;
    static constexpr int inputs = 2;
    static constexpr int outputs = 1;
    static constexpr int first_output = field::energy;

    template <int axis, class Point>
    FLUMEN_INLINE static Vec<double, outputs> flux(const Point& point) {
        return {-point.mean(0) * point.derivative(1, axis)};
    }
};

/// -Π and -Π·v, with Π = μ (∇v + ∇vᵀ - 2 I ∇·v/3)
struct Viscosity {
    static constexpr int process = process::viscosity;
    static constexpr int inputs = 4;
    static constexpr int outputs = 4;
    static constexpr int first_output = field::momentum;

    template <int axis, class Point>
    FLUMEN_INLINE static Vec<double, outputs> flux(const Point& point) {
        const double expansion = point.derivative(1, 0) + point.derivative(2, 1) + point.derivative(3, 2);
        Vec<double, outputs> f{};
        FLUMEN_UNROLL
        for (int along = 0; along < 3; ++along) {
            const double strain = point.derivative(1 + along, axis) + point.derivative(1 + axis, along);
            f[along] = -point.mean(0) * (along == axis ? strain - (2.0 / 3) * expansion : strain);
            f[3] += f[along] * point.mean(1 + along);
        }
        return f;
    }
};

/// One component of the curl of the inputs 1 to 3.
template <class Point>
FLUMEN_INLINE double curl_at(const Point& point, int axis) {
    const int a = (axis + 1) % 3;
    const int b = (axis + 2) % 3;
    return point.derivative(1 + b, a) - point.derivative(1 + a, b);
}

/// The Poynting flux and the flux of B, for E = ηJ; or, `is_given`, for the E that the inputs hold in place of B.
/// J comes from the centres of the four cells around each edge, so that it takes from the magnetic energy exactly ηJ².
template <bool is_given>
struct Induction {
    static constexpr int process = process::resistivity;
    static constexpr int inputs = 4;
    static constexpr int outputs = 4;
    static constexpr int first_output = field::energy;

    /// On the edge along `axis` that starts at the lower corner of the cell at `offset`.
    template <class At>
    FLUMEN_INLINE static double on_edge(const At& at, int axis, const Int3& offset, const Real3& inverse_spacing) {
        const int a = axis == 0 ? 1 : (axis == 1 ? 2 : 0);
        const int b = axis == 0 ? 2 : (axis == 1 ? 0 : 1);
        double sum = 0;  // of E, or of η
        double current = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 4; ++n) {
            Int3 cell = offset;
            cell[a] -= n & 1;
            cell[b] -= n >> 1;
            sum += at(is_given ? 1 + axis : 0, cell);
            current += ((n & 1) == 0 ? 1 : -1) * inverse_spacing[a] * at(1 + b, cell) -
                       (n >> 1 == 0 ? 1 : -1) * inverse_spacing[b] * at(1 + a, cell);
        }
        return is_given ? 0.25 * sum : 0.125 * sum * current;
    }

    template <int axis, class Point>
    FLUMEN_INLINE static Vec<double, outputs> flux(const Point& point) {
        constexpr int a = (axis + 1) % 3;
        constexpr int b = (axis + 2) % 3;
        const auto electric = [&](int along, [[maybe_unused]] int across) {
            if constexpr (Point::is_curved) {
                return point.mean(0) * curl_at(point, along);
            } else {
                Int3 next{};
                next[across] = 1;
                return 0.5 * (on_edge(point.at, along, {}, point.inverse_spacing) +
                              on_edge(point.at, along, next, point.inverse_spacing));
            }
        };
        Vec<double, outputs> f{};
        f[1 + a] = -electric(b, a);
        f[1 + b] = electric(a, b);
        f[0] = f[1 + a] * point.mean(1 + a) + f[1 + b] * point.mean(1 + b);
        return f;
    }
};

using Resistivity = Induction<false>;

}  // namespace flumen::amr
