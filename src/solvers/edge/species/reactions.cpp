// How a mixture's ions change their charge, and what they free from the wall. An ion's work arrays hold the rates of
// the step between it and the charge below.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/species/mixture.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// The frequencies, times the step, of the reactions that join an ion to the ion below it.
struct Rung {
    double up = 0;
    double down = 0;

    FLUMEN_INLINE Rung(const MixtureView& mix, int a, int place) {
        if (a == mix.count || mix.ions[a].charge == 1 || mix.whole.physics.holds_density()) return;
        up = mix.whole.h * mix.work(a)[work::ionisation_rate](place);
        down = mix.whole.h * mix.work(a)[work::recombination](place) / mix.star(a)[field::density](place);
    }
};

/// An ion's particles, momentum and energy, which all climb alike.
FLUMEN_INLINE double& carried(const MixtureView& mix, int a, int which, int place) {
    return which == 2 ? mix.work(a)[work::ion_energy](place)
                      : mix.next(a)[which == 0 ? field::density : field::velocity](place);
}

FLUMEN_INLINE void climb_explicitly(const MixtureView& mix, int place) {
    for (int a = 1; a < mix.count; ++a) {
        const Rung rung(mix, a, place);
        const Primitives low = mix.star(a - 1).primitives(place);
        const Primitives high = mix.star(a).primitives(place);
        const double up = rung.up * low.n;
        const double down = rung.down * high.n;
        const double moved[3] = {up - down, up * low.u - down * high.u,
                                 up * mix.energy(a, low.u, low.ti) - down * mix.energy(a, high.u, high.ti)};
        for (int which = 0; which < 3; ++which) {
            carried(mix, a - 1, which, place) -= moved[which];
            carried(mix, a, which, place) += moved[which];
        }
    }
}

/// Thomas's algorithm, with each pivot found as a sum so that nothing cancels.
FLUMEN_INLINE void climb_implicitly(const MixtureView& mix, int place) {
    double staying = 1;  // the part of the last pivot that does not climb
    for (int a = 0; a < mix.count; ++a) {
        const Rung below(mix, a, place);
        const double kept = 1 + below.down * staying;
        const double inverse = 1 / (kept + Rung(mix, a + 1, place).up);
        staying = kept * inverse;
        mix.work(a)[work::image](place) = inverse;
        for (int which = 0; which < 3; ++which)
            carried(mix, a, which, place) =
                inverse * (carried(mix, a, which, place) + below.up * carried(mix, larger(a - 1, 0), which, place));
    }
    for (int a = mix.count - 1; a > 0; --a) {
        const double falling = Rung(mix, a, place).down * mix.work(a - 1)[work::image](place);
        for (int which = 0; which < 3; ++which)
            carried(mix, a - 1, which, place) += falling * carried(mix, a, which, place);
    }
}

}  // namespace

void Mixture::release_atoms() const {
    const MixtureView mix = view();
    const atomic::Sputtering* sputtering = sputtering_.data();
    for (const Species& species : model_.species) {
        const int first = species.first_ion;
        const int last = first + species.element().charge;
        const double recycling = species.recycling;
        const double yield = species.sputter_yield;
        const std::uint32_t segment = species.sputtered_from;
        for_each_plane(
            "mixture.release", whole_.grid.boundary_faces, whole_.grid.planes, [=] FLUMEN_DEVICE(int n, int k) {
                const GridView& grid = mix.whole.grid;
                const Boundary& boundary = grid.boundaries[n];
                const Face& face = grid.faces[grid.inner_faces + n];
                if (boundary.kind != beyond::wall) return;
                const int place = grid.at(grid.inner_faces + n, k);
                const Primitives all = mix.whole.star.primitives(grid.at(face.cells[0], k));
                const double drop = all.te * mix.whole.physics.sheath_drop(all.ti, all.te);
                double atoms = 0;
                for (int a = 0; a < mix.count; ++a) {
                    const double ions = mix.flux(a)[flux::particles](place);
                    if (a >= first && a < last) atoms += (recycling < 0 ? boundary.recycling : recycling) * ions;
                    if (ions <= 0 || (segment != 0 && (boundary.segments & segment) == 0)) continue;
                    const double energy = mix.flux(a)[flux::ion_energy](place) / ions + mix.ions[a].charge * drop;
                    atoms += ions * (yield + sputtering[a].yield(energy));
                }
                mix.flux(first)[flux::released](place) = atoms;
            });
        sputtering += mix.count;
    }
}

void Mixture::find_reactions(atomic::HydrogenRates hydrogen) const {
    const MixtureView mix = view();
    const GridView& grid = whole_.grid;
    const atomic::LadderRates rates{rates_.data()};
    const Values partners = whole_.work[work::unknown];
    for_each_plane("mixture.rates", grid.cells_with_ghosts, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = mix.whole.grid.at(cell, k);
        const Primitives all = mix.whole.star.primitives(place);
        double isotopes = 0;
        for (int a = 0; a < mix.count; ++a) {
            const double n = mix.star(a)[field::density](place);
            isotopes += mix.ions[a].step < 0 ? n : 0;
            constexpr double langevin = 1e-15;  // m^3/s: about that of each light atom with hydrogen's ions
            mix.work(a)[work::ion_collisions](place) = mix.ions[a].step < 0 ? 0 : langevin * all.n;
            if (mix.ions[a].step < 0 || (mix.ions[a].charge == 1 && !mix.whole.physics.neutrals)) continue;
            const atomic::ElectronRates impact = rates.at(mix.ions[a].step, all.te, all.n);
            const Fields work = mix.work(a);
            work[work::ionisation_rate](place) = all.n * impact.ionisation;
            work[work::ionisation_loss](place) = all.n * impact.ionisation_loss;
            work[work::recombination](place) = all.n * n * impact.recombination;
            work[work::recombination_radiation](place) = all.n * n * impact.recombination_radiation;
        }
        partners(place) = isotopes;
    });
    for (const Species& species : model_.species)
        if (species.is_hydrogen() && whole_.physics.neutrals)
            edge::find_reactions(stages_[species.first_ion], hydrogen, whole_.star[field::density], partners);
}

void Mixture::climb_ladders() const {
    const MixtureView mix = view();
    for_each_plane("mixture.ladders", whole_.grid.cells, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const Stage& whole = mix.whole;
        const int place = whole.grid.at(cell, k);
        whole.evaluates ? climb_explicitly(mix, place) : climb_implicitly(mix, place);
        const auto density = [&](int a) {
            return (whole.evaluates ? mix.star(a) : mix.next(a))[field::density](place);
        };
        double lost = 0;
        for (int a = 1; a < mix.count; ++a) {
            if (mix.ions[a].charge == 1) continue;
            const Fields work = mix.work(a);
            const double since = density(a) / mix.star(a)[field::density](place);
            const double up = work[work::ionisation](place) = density(a - 1) * work[work::ionisation_rate](place);
            const double down = work[work::recombination](place) *= since;
            const double radiation = density(a - 1) * work[work::ionisation_loss](place) - mix.ions[a].potential * up +
                                     since * work[work::recombination_radiation](place);
            work[work::radiation](place) = radiation;
            lost += radiation + mix.ions[a].potential * (up - down);
        }
        whole.next[field::electron_temperature](place) -= whole.h * lost;
    });
}

// For the output, and for the limit on the step.
void Mixture::add_up_reactions() const {
    const MixtureView mix = view();
    for_each_plane("mixture.radiation", whole_.grid.cells, whole_.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = mix.whole.grid.at(cell, k);
        double radiation = 0;
        for (int a = 0; a < mix.count; ++a) radiation += mix.work(a)[work::radiation](place);
        mix.whole.work[work::radiation](place) = radiation;
        mix.whole.work[work::exchange_rate](place) = mix.work(0)[work::exchange_rate](place);
        mix.whole.work[work::ionisation_loss](place) = mix.work(0)[work::ionisation_loss](place);
    });
}

}  // namespace flumen::edge
