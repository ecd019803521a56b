// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// Enters a point's particles and energy. `sums` has two rows of v: the sums over mu of J times a rate, and of mu times
/// that.
FLUMEN_KERNEL void enter_in_books(const Stage& stage, int s, book::Term term, const Spot& at, double sign,
                                  const double* sums) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Range v = stage.phase.v;
    double particles = 0;
    double energy = 0;
    for (int lane = 0; lane < v.count; ++lane) {
        const double speed = kind.v(v.first + lane);
        particles += sums[lane];
        energy += kind.mass / 2 * speed * speed * sums[lane] + stage.whole_field(at) * sums[v.count + lane];
    }
    energy += stage.potential_energy(kind, at.index) * particles;
    const double size = sign * kind.measure * stage.mesh.volume(at);
    stage.books.add(book::entry(s, term, book::particles), size * particles, at.index / 32);
    stage.books.add(book::entry(s, term, book::energy), size * energy, at.index / 32);
}

}  // namespace flumen::gk
