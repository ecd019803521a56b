// Takes vectors between an axisymmetric space, one harmonic and wedges.
#pragma once

#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

/// A state that is axisymmetric or on wedges, for other wedges of the same period, or averaged along φ.
HostVector resampled(const HostVector& state, const Toroidal& to);
/// Likewise, for the held part of a real space.
HostVector laid_on(const HostVector& state, const Space& space);
/// Adds `amplitude` times the real part of `mode` exp(i k φ), with so many periods, to a state on wedges.
void add_wave(HostVector& state, const HostVector& mode, int periods, double amplitude);
/// The other way: the wave with so many periods, from 1 up, that a state on wedges holds.
HostVector wave_of(const HostVector& state, int periods);

}  // namespace flumen::xmhd
