// The diffusive fluxes through the lower face of a cell. `at(n, offset)` gives input n of the cell that far away:
// first the coefficient, then what diffuses. `first_output` is the field of the state that the first flux changes.
#pragma once

#include "solvers/amr/diffusion/transport.hpp"

namespace flumen::amr {

template <int axis, class At>
struct Face {
    const At& at;
    const Real3& inverse_spacing;

    FLUMEN_INLINE double mean(int n) const { return 0.5 * (beside(n, -1, axis, 0) + beside(n, 0, axis, 0)); }

    FLUMEN_INLINE double derivative(int n, int along) const {
        if (along == axis) return (beside(n, 0, axis, 0) - beside(n, -1, axis, 0)) * inverse_spacing[axis];
        return 0.25 * inverse_spacing[along] *
               ((beside(n, 0, along, 1) - beside(n, 0, along, -1)) +
                (beside(n, -1, along, 1) - beside(n, -1, along, -1)));
    }

private:
    FLUMEN_INLINE double beside(int n, int across, int along, int step) const {
        Int3 offset{};
        offset[along] = step;
        offset[axis] = across;
        return at(n, offset);
    }
};

/// -κ ∇T
struct Conduction {
    static constexpr int process = process::conduction;
    static constexpr int inputs = 2;
    static constexpr int outputs = 1;
    static constexpr int first_output = field::energy;

    template <int axis, class At>
    FLUMEN_INLINE static Vec<double, outputs> flux(const At& at, const Real3& inverse_spacing) {
        const Face<axis, At> face{at, inverse_spacing};
        return {-face.mean(0) * face.derivative(1, axis)};
    }
};

/// -Π and -Π·v, with Π = μ (∇v + ∇vᵀ - 2 I ∇·v/3)
struct Viscosity {
    static constexpr int process = process::viscosity;
    static constexpr int inputs = 4;
    static constexpr int outputs = 4;
    static constexpr int first_output = field::momentum;

    template <int axis, class At>
    FLUMEN_INLINE static Vec<double, outputs> flux(const At& at, const Real3& inverse_spacing) {
        const Face<axis, At> face{at, inverse_spacing};
        const double expansion = face.derivative(1, 0) + face.derivative(2, 1) + face.derivative(3, 2);
        Vec<double, outputs> f{};
        FLUMEN_UNROLL
        for (int along = 0; along < 3; ++along) {
            const double strain = face.derivative(1 + along, axis) + face.derivative(1 + axis, along);
            f[along] = -face.mean(0) * (along == axis ? strain - (2.0 / 3) * expansion : strain);
            f[3] += f[along] * face.mean(1 + along);
        }
        return f;
    }
};

/// E = ηJ: the Poynting flux, and the flux of B. J comes from the centres of the four cells around each edge, so that
/// it takes from the magnetic energy exactly ηJ².
struct Resistivity {
    static constexpr int process = process::resistivity;
    static constexpr int inputs = 4;
    static constexpr int outputs = 4;
    static constexpr int first_output = field::energy;

    /// On the edge along `axis` that starts at the lower corner of the cell at `offset`.
    template <class At>
    FLUMEN_INLINE static double on_edge(const At& at, int axis, const Int3& offset, const Real3& inverse_spacing) {
        const int a = axis == 0 ? 1 : (axis == 1 ? 2 : 0);
        const int b = axis == 0 ? 2 : (axis == 1 ? 0 : 1);
        double resistivity = 0;
        double current = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 4; ++n) {
            Int3 cell = offset;
            cell[a] -= n & 1;
            cell[b] -= n >> 1;
            resistivity += at(0, cell);
            current += ((n & 1) == 0 ? 1 : -1) * inverse_spacing[a] * at(1 + b, cell) -
                       (n >> 1 == 0 ? 1 : -1) * inverse_spacing[b] * at(1 + a, cell);
        }
        return 0.125 * resistivity * current;
    }

    template <int axis, class At>
    FLUMEN_INLINE static Vec<double, outputs> flux(const At& at, const Real3& inverse_spacing) {
        constexpr int a = (axis + 1) % 3;
        constexpr int b = (axis + 2) % 3;
        const auto on_face = [&](int along, int across) {
            Int3 next{};
            next[across] = 1;
            return 0.5 * (on_edge(at, along, {}, inverse_spacing) + on_edge(at, along, next, inverse_spacing));
        };
        const Face<axis, At> face{at, inverse_spacing};
        Vec<double, outputs> f{};
        f[1 + a] = -on_face(b, a);
        f[1 + b] = on_face(a, b);
        f[0] = f[1 + a] * face.mean(1 + a) + f[1 + b] * face.mean(1 + b);
        return f;
    }
};

}  // namespace flumen::amr
