#include "solvers/xmhd/equilibrium/along_phi.hpp"

#include <complex>
#include <numbers>

namespace flumen::xmhd {
namespace {

constexpr double two_pi = 2 * std::numbers::pi;

/// Calls `visit(vertex, unknown, dof)`.
template <class Visit>
void each_dof(const HostVector& vector, const Visit& visit) {
    for (int vertex = 0; vertex < vector.vertex_count(); ++vertex)
        for (int unknown = 0; unknown < vector.unknowns; ++unknown)
            for (int dof = 0; dof < vertex_dofs; ++dof) visit(HostVector::Dof{vertex, unknown, dof});
}

/// The values on the plane at this share of the period, as the first set, and their slopes by that share as the second.
HostVector cut_at(const HostVector& state, double share) {
    HostVector cut(state.vertex_count(), state.unknowns, 2);
    if (state.planes == 1) {
        each_dof(state, [&](HostVector::Dof at) { cut(at, 0) = state(at, 0); });
        return cut;
    }
    const Toroidal wedges = Toroidal::of_wedges(false, 1, state.planes);
    const int plane = wedges.plane_before(share);
    const Toroidal there = wedges.cut_at(share);
    each_dof(state, [&](HostVector::Dof at) {
        for (int order = 0; order < 2; ++order)
            for (int k = 0; k < 4; ++k)
                cut(at, order) += there.shape[0][order][k] * state(at, k % 2, (plane + k / 2) % state.planes);
    });
    return cut;
}

}  // namespace

HostVector resampled(const HostVector& state, const Toroidal& to) {
    HostVector result(state.vertex_count(), state.unknowns, to.kind == Toroidal::wedges ? 2 : 1, to.planes);
    if (to.kind != Toroidal::wedges) {
        each_dof(state, [&](HostVector::Dof at) {
            for (int plane = 0; plane < state.planes; ++plane) result(at, 0) += state(at, 0, plane) / state.planes;
        });
        return result;
    }
    for (int plane = 0; plane < to.planes; ++plane) {
        const HostVector cut = cut_at(state, 1.0 * plane / to.planes);
        each_dof(state, [&](HostVector::Dof at) {
            result(at, 0, plane) = cut(at, 0);
            result(at, 1, plane) = cut(at, 1) / to.planes;
        });
    }
    return result;
}

HostVector laid_on(const HostVector& state, const Space& space) {
    return resampled(held_part(state, space), space.toroidal());
}

void add_wave(HostVector& state, const HostVector& mode, int periods, double amplitude) {
    const double step = two_pi * periods / state.planes;
    for (int plane = 0; plane < state.planes; ++plane) {
        const std::complex<double> turn = amplitude * std::polar(1.0, step * plane);
        each_dof(state, [&](HostVector::Dof at) {
            const std::complex<double> value = turn * std::complex(mode(at, 0), mode(at, 1));
            state(at, 0, plane) += value.real();
            state(at, 1, plane) -= step * value.imag();
        });
    }
}

HostVector wave_of(const HostVector& state, int periods) {
    const Toroidal wedges = Toroidal::of_wedges(false, 1, state.planes);
    std::array<std::complex<double>, 2> of_sets{};  // twice the Fourier integrals of the first plane's two functions
    for (int slice = 0; slice < wedges.slices; ++slice)
        for (int k = 0; k < 4; ++k)
            of_sets[k % 2] +=
                2 * wedges.weight[slice] * wedges.shape[slice][0][k] *
                std::polar(1.0, -two_pi * periods * (wedges.angle[slice] - (k < 2 ? 0 : 1.0 / state.planes)));
    HostVector wave(state.vertex_count(), state.unknowns, 2);
    for (int plane = 0; plane < state.planes; ++plane) {
        const std::complex<double> turn = std::polar(1.0, -two_pi * periods * plane / state.planes);
        each_dof(state, [&](HostVector::Dof at) {
            // Less the first plane's value, whose round-off would otherwise show as a wave.
            const auto part =
                turn * (of_sets[0] * (state(at, 0, plane) - state(at, 0, 0)) + of_sets[1] * state(at, 1, plane));
            wave(at, 0) += part.real();
            wave(at, 1) += part.imag();
        });
    }
    return wave;
}

}  // namespace flumen::xmhd
