// Hydrogen's rate coefficients for kernels: tables of the logarithms of the AMJUEL fits, true to them within 1%.
#pragma once

#include <cmath>

#include "atomic/amjuel.hpp"
#include "config/portable.hpp"
#include "exec/array.hpp"
#include "exec/elementary.hpp"

namespace flumen::atomic {

inline constexpr double hydrogen_potential = 13.6;  // eV

/// In m^3/s, and eV m^3/s for the last two.
struct ElectronRates {
    double ionisation;
    double recombination;
    double ionisation_loss;
    double recombination_radiation;
};

struct HydrogenRates {
    static constexpr int temperatures = 512;
    static constexpr int densities = 224;

    const double* electron_table = nullptr;  // the four rates side by side
    const double* exchange_table = nullptr;

    /// Temperatures in eV, and the density in m^-3.
    FLUMEN_INLINE ElectronRates with_electrons(double temperature, double density) const {
        const Position t = locate(temperature, AmjuelFit::coldest, AmjuelFit::hottest, temperatures);
        const Position n = locate(density, AmjuelFit::thinnest, AmjuelFit::densest, densities);
        const auto between = [&](int rate) {
            const auto at = [&](int row) {
                const int place = 4 * (row * densities + n.index) + rate;
                return n.mix(electron_table[place], electron_table[place + 4]);
            };
            return exec::exponential(t.mix(at(t.index), at(t.index + 1)));
        };
        return {between(0), between(1), between(2), between(3)};
    }

    /// At the sum of the ions' and the atoms' temperatures, each over its mass number.
    FLUMEN_INLINE double charge_exchange(double temperature) const {
        const Position t = locate(temperature, AmjuelFit::coldest, AmjuelFit::hottest, temperatures);
        return exec::exponential(t.mix(exchange_table[t.index], exchange_table[t.index + 1]));
    }

private:
    struct Position {
        int index;
        double weight;

        FLUMEN_INLINE double mix(double below, double above) const { return below + weight * (above - below); }
    };

    /// A NaN gets the first place.
    FLUMEN_INLINE static Position locate(double value, double least, double most, int points) {
        const double at = exec::logarithm(smaller(larger(value, least), most) * (1 / least)) *
                          ((points - 1) / std::log(most / least));
        const int index = smaller(static_cast<int>(at), points - 2);
        return {index, at - index};
    }
};

class HydrogenTables {
public:
    HydrogenTables();
    HydrogenRates view() const { return {electron_table_.data(), exchange_table_.data()}; }

private:
    exec::Array<double> electron_table_;
    exec::Array<double> exchange_table_;
};

}  // namespace flumen::atomic
