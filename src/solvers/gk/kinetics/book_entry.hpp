// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// Enters a point's particles and energy, from the integrals of a rate times 1, v^2 and mu.
FLUMEN_KERNEL void enter_in_books(const Stage& stage, int s, book::Term term, const Spot& at, const Real3& integrals) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const double energy = stage.potential_energy(kind, at.index) * integrals[0] + kind.mass / 2 * integrals[1] +
                          stage.whole_field(at) * integrals[2];
    stage.books.add(book::entry(s, term, book::particles), stage.mesh.volume(at) * integrals[0], at.index / 32);
    stage.books.add(book::entry(s, term, book::energy), stage.mesh.volume(at) * energy, at.index / 32);
}

/// The same from two rows of v: the sums over mu of J times a rate, and of mu times that.
FLUMEN_KERNEL void enter_in_books(const Stage& stage, int s, book::Term term, const Spot& at, double sign,
                                  const double* sums) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Range v = stage.phase.v;
    Real3 totals{};
    for (int lane = 0; lane < v.count; ++lane) {
        const double speed = kind.v(v.first + lane);
        totals[0] += sums[lane];
        totals[1] += speed * speed * sums[lane];
        totals[2] += sums[v.count + lane];
    }
    const double size = sign * kind.measure;
    enter_in_books(stage, s, term, at, {size * totals[0], size * totals[1], size * totals[2]});
}

}  // namespace flumen::gk
