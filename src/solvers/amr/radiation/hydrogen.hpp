// The ionisation and the temperature of hydrogen in one cell, by a backward Euler step. All is in cgs.
#pragma once

#include <cmath>

#include "exec/elementary.hpp"
#include "exec/lanes.hpp"
#include "solvers/amr/cosmology/expansion.hpp"

namespace flumen::amr {

/// A CPU takes several cells at once. Each keeps its result once it has converged, so the others do not change it.
using Cells = exec::Lanes<exec::most_lanes>;

/// The fits of Cen (1992) and of Hui and Gnedin (1997).
struct HydrogenRates {
    Cells::Doubles recombination{};  // case B, cm³/s
    Cells::Doubles collisions{};     // that ionise
    Cells::Doubles neutral_loss{};   // erg cm³/s, of an electron to atoms: by ionising and by exciting them
    Cells::Doubles ion_loss{};       // and to ions: by recombining and by bremsstrahlung
    Cells::Doubles neutral_slope{};  // d neutral_loss / d ln T

    HydrogenRates() = default;
    FLUMEN_INLINE HydrogenRates(Cells::Doubles temperature, bool collides) {
        const auto exp = [](Cells::Doubles x) { return Cells::map(x, [](double y) { return exec::exponential(y); }); };
        const auto log = [](Cells::Doubles x) { return Cells::map(x, [](double y) { return exec::logarithm(y); }); };
        const auto inverse = 1 / temperature;
        const auto root = Cells::map(temperature, [](double y) { return std::sqrt(y); });
        const auto coldness = log(315614 * inverse);
        const auto slowing = 1 / (1 + root * 3.1622776601683794e-3);  // by √(T/1e5)
        const auto fit = [&](double power, double log_knee, double bend, double fall) {
            return exp(power * coldness - fall * log(1 + exp(bend * (coldness - log_knee))));
        };
        const auto boltzmann = [&](double kelvin) { return exp(-smaller(kelvin * inverse, Cells::spread(400))); };
        const auto ionising = collides ? root * boltzmann(157809) * slowing : Cells::spread(0);
        const auto exciting = 7.5e-19 * boltzmann(118348) * slowing;
        recombination = 2.753e-14 * fit(1.5, 1.0079579203999789, 0.407, 2.242);  // ln 2.74
        collisions = 5.85e-11 * ionising;
        neutral_loss = 1.27e-21 * ionising + exciting;
        neutral_slope = (1.27e-21 * 157809 * ionising + 118348 * exciting) * inverse;
        ion_loss = 3.435e-30 * temperature * fit(1.97, 0.8109302162163288, 0.376, 3.72) + 2.13e-27 * root;  // ln 2.25
    }
};

struct Parcel {
    Cells::Doubles atoms;    // of hydrogen, neutral or not, in a cm³
    Cells::Doubles photons;  // likewise
    Cells::Doubles ionised;
    Cells::Doubles temperature;
};

struct Hydrogen {
    double absorption;     // ĉσ
    double heat;           // that each absorbed photon leaves
    double recombination;  // if not negative, stands for the fit
    bool collides;         // electrons ionise
    bool is_isothermal;
    double helium;          // atoms for each of hydrogen
    double capacity;        // of a particle, k/(γ - 1)
    double background = 0;  // its temperature, for Compton scattering

    /// The neutral fraction after the step, and with it the photons that each atom has absorbed. The balance is convex,
    /// so Newton's method climbs to its first root.
    FLUMEN_INLINE Cells::Doubles neutral_after(const Parcel& parcel, const HydrogenRates& rates, double dt) const {
        const auto zero = Cells::spread(0);
        const auto depth = absorption * parcel.atoms * dt;
        const auto exposure = absorption * parcel.photons * dt;
        const auto recombining =
            (recombination >= 0 ? Cells::spread(recombination) : rates.recombination) * parcel.atoms * dt;
        const auto colliding = rates.collisions * parcel.atoms * dt;
        const auto before = 1 - parcel.ionised;
        auto y = before;
        Cells::Mask is_done{};
        for (int n = 0; n < 200 && !Cells::all(is_done); ++n) {
            const auto x = 1 - y;
            const auto passing = Cells::reciprocal(1 + depth * y);
            const auto excess = before - y - exposure * y * passing + (recombining * x - colliding * y) * x;
            const auto fall = 1 + exposure * passing * passing + 2 * recombining * x + colliding * (x - y);
            const auto next = fall > 0 ? larger(zero, smaller(y + excess / fall, zero + 1)) : zero;
            const auto is_close = larger(next - y, y - next) <= 1e-6 * smaller(x, y) + 1e-15 * y;
            y = is_done ? y : next;
            is_done = is_done || is_close;
        }
        return y;
    }

    /// One photon makes one ion. The temperature is found by Newton's method within a shrinking bracket.
    FLUMEN_INLINE Parcel advance(const Parcel& parcel, double dt) const {
        const double compton = 1.017e-37 * background * background * background * background;
        const auto energy = capacity * (1 + helium + parcel.ionised) * parcel.temperature;
        Parcel after = parcel;
        auto low = Cells::spread(0);
        auto high = Cells::spread(exec::infinity);
        Cells::Mask is_done{};
        for (int n = 0; n < 100 && !Cells::all(is_done); ++n) {
            const auto t = after.temperature;
            const HydrogenRates rates =
                is_isothermal && recombination >= 0 && !collides ? HydrogenRates() : HydrogenRates(t, collides);
            const auto y = neutral_after(parcel, rates, dt);
            const auto x = after.ionised = is_done ? after.ionised : 1 - y;
            after.photons = is_done ? after.photons : parcel.photons / (1 + absorption * parcel.atoms * dt * y);
            if (is_isothermal) break;
            const auto own_capacity = capacity * (1 + helium + x);
            const auto loss =
                x * (parcel.atoms * (y * rates.neutral_loss + x * rates.ion_loss) + compton * (t - background));
            const auto slope = x * (parcel.atoms * (y * rates.neutral_slope + 0.5 * x * rates.ion_loss) / t + compton);
            const auto excess = own_capacity * t + dt * loss - energy - heat * absorption * dt * y * after.photons;
            const auto next = t - excess / (own_capacity + dt * slope);
            high = excess > 0 ? t : high;
            low = excess > 0 ? low : t;
            is_done = is_done || high - low < 1e-4 * t;
            const auto is_close = larger(next - t, t - next) < 1e-3 * t;
            const auto halves = next <= low || next >= high || high < (n % 3 == 2 ? exec::infinity : 0);
            const auto middle =
                Cells::map(larger(low, high / 16) * high, [](double square) { return std::sqrt(square); });
            after.temperature = is_done ? t : (halves && !is_close ? middle : next);
            is_done = is_done || is_close;
        }
        return after;
    }
};

}  // namespace flumen::amr
