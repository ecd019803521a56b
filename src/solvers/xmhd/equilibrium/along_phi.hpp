// Takes whole vectors between an axisymmetric space, one harmonic and wedges.
#pragma once

#include "solvers/xmhd/equilibrium/fields.hpp"

namespace flumen::xmhd {

/// A state that is axisymmetric or on wedges, for other wedges of the same period, or averaged along φ.
HostVector resampled(const HostVector& state, const Toroidal& to);
/// Adds `amplitude` times the real part of `mode` exp(i k φ), with so many periods, to a state on wedges.
void add_wave(HostVector& state, const HostVector& mode, int periods, double amplitude);
/// The other way: the wave with so many periods, from 1 up, that a state on wedges holds.
HostVector wave_of(const HostVector& state, int periods);
/// The values on the plane at this share of the period, as the first set, and their slopes by that share as the second.
HostVector cut_at(const HostVector& state, double share);

}  // namespace flumen::xmhd
