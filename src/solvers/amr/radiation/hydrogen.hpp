// The ionisation and the temperature of hydrogen in one cell, by a backward Euler step. All is in cgs.
#pragma once

#include <cmath>

#include "exec/intrinsics.hpp"
#include "solvers/amr/cosmology/expansion.hpp"

namespace flumen::amr {

/// The fits of Cen (1992) and of Hui and Gnedin (1997).
struct HydrogenRates {
    double recombination = 0;  // case B, cm³/s
    double collisions = 0;     // that ionise
    double neutral_loss = 0;   // erg cm³/s, of an electron to atoms: by ionising and by exciting them
    double ion_loss = 0;       // and to ions: by recombining and by bremsstrahlung
    double neutral_slope = 0;  // d neutral_loss / d ln T

    HydrogenRates() = default;
    FLUMEN_INLINE HydrogenRates(double temperature, bool collides) {
        const double inverse = 1 / temperature;
        const double root = std::sqrt(temperature);
        const double log = std::log(315614 * inverse);
        const double slowing = 1 / (1 + root * 3.1622776601683794e-3);  // by √(T/1e5)
        const auto fit = [&](double power, double log_knee, double bend, double fall) {
            return std::exp(power * log - fall * std::log(1 + std::exp(bend * (log - log_knee))));
        };
        const double ionising = collides ? root * std::exp(-smaller(157809 * inverse, 400.0)) * slowing : 0;
        const double exciting = 7.5e-19 * std::exp(-smaller(118348 * inverse, 400.0)) * slowing;
        recombination = 2.753e-14 * fit(1.5, 1.0079579203999789, 0.407, 2.242);  // ln 2.74
        collisions = 5.85e-11 * ionising;
        neutral_loss = 1.27e-21 * ionising + exciting;
        neutral_slope = (1.27e-21 * 157809 * ionising + 118348 * exciting) * inverse;
        ion_loss = 3.435e-30 * temperature * fit(1.97, 0.8109302162163288, 0.376, 3.72) + 2.13e-27 * root;  // ln 2.25
    }
};

struct Parcel {
    double atoms;    // of hydrogen, neutral or not, in a cm³
    double photons;  // likewise
    double ionised;
    double temperature;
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
    FLUMEN_INLINE double neutral_after(const Parcel& parcel, const HydrogenRates& rates, double dt) const {
        const double depth = absorption * parcel.atoms * dt;
        const double exposure = absorption * parcel.photons * dt;
        const double recombining = (recombination >= 0 ? recombination : rates.recombination) * parcel.atoms * dt;
        const double colliding = rates.collisions * parcel.atoms * dt;
        const double before = 1 - parcel.ionised;
        double y = before;
        for (int n = 0; n < 200; ++n) {
            const double x = 1 - y;
            const double passing = exec::reciprocal(1 + depth * y);
            const double excess = before - y - exposure * y * passing + (recombining * x - colliding * y) * x;
            const double fall = 1 + exposure * passing * passing + 2 * recombining * x + colliding * (x - y);
            const double next = fall > 0 ? larger(0.0, smaller(y + excess / fall, 1.0)) : 0;
            const bool is_done = std::fabs(next - y) <= 1e-6 * smaller(x, y) + 1e-15 * y;
            y = next;
            if (is_done) break;
        }
        return y;
    }

    /// One photon makes one ion. The temperature is found by Newton's method within a shrinking bracket.
    FLUMEN_INLINE Parcel advance(const Parcel& parcel, double dt) const {
        const double compton = 1.017e-37 * background * background * background * background;
        const double energy = capacity * (1 + helium + parcel.ionised) * parcel.temperature;
        Parcel after = parcel;
        double low = 0;
        double high = exec::infinity;
        for (int n = 0; n < 100; ++n) {
            const double t = after.temperature;
            const HydrogenRates rates =
                is_isothermal && recombination >= 0 && !collides ? HydrogenRates() : HydrogenRates(t, collides);
            const double y = neutral_after(parcel, rates, dt);
            const double x = after.ionised = 1 - y;
            after.photons = parcel.photons / (1 + absorption * parcel.atoms * dt * y);
            if (is_isothermal) break;
            const double own_capacity = capacity * (1 + helium + x);
            const double loss =
                x * (parcel.atoms * (y * rates.neutral_loss + x * rates.ion_loss) + compton * (t - background));
            const double slope =
                x * (parcel.atoms * (y * rates.neutral_slope + 0.5 * x * rates.ion_loss) / t + compton);
            const double excess = own_capacity * t + dt * loss - energy - heat * absorption * dt * y * after.photons;
            const double next = t - excess / (own_capacity + dt * slope);
            (excess > 0 ? high : low) = t;
            if (high - low < 1e-4 * t) break;
            const bool is_done = std::fabs(next - t) < 1e-3 * t;
            const bool halves = next <= low || next >= high || (n % 3 == 2 && high < exec::infinity);
            after.temperature = halves && !is_done ? std::sqrt(larger(low, high / 16) * high) : next;
            if (is_done) break;
        }
        return after;
    }
};

}  // namespace flumen::amr
