// Hydrogen's rate coefficients for kernels: tables of the logarithms of the AMJUEL fits, true to them within 1%.
#pragma once

#include <cmath>

#include "atomic/amjuel.hpp"
#include "atomic/constants.hpp"
#include "atomic/log_axis.hpp"
#include "exec/array.hpp"

namespace flumen::atomic {

/// In m^3/s, and eV m^3/s for the last two.
struct ElectronRates {
    double ionisation;
    double recombination;
    double ionisation_loss;
    double recombination_radiation;
};

/// From a table of their logarithms, side by side, over the range of the AMJUEL fits.
template <int temperatures, int densities>
FLUMEN_INLINE ElectronRates look_up(const double* table, double temperature, double density) {
    const Position t = locate(temperature, AmjuelFit::coldest, AmjuelFit::hottest, temperatures);
    const Position n = locate(density, AmjuelFit::thinnest, AmjuelFit::densest, densities);
    const auto between = [&](int rate) {
        const auto at = [&](int row) {
            const int place = 4 * (row * densities + n.index) + rate;
            return n.mix(table[place], table[place + 4]);
        };
        return exec::exponential(t.mix(at(t.index), at(t.index + 1)));
    };
    return {between(0), between(1), between(2), between(3)};
}

struct HydrogenRates {
    static constexpr int temperatures = 512;
    static constexpr int densities = 224;

    const double* electron_table = nullptr;
    const double* exchange_table = nullptr;

    /// Temperatures in eV, and the density in m^-3.
    FLUMEN_INLINE ElectronRates with_electrons(double temperature, double density) const {
        return look_up<temperatures, densities>(electron_table, temperature, density);
    }

    /// At the sum of the ions' and the atoms' temperatures, each over its mass number.
    FLUMEN_INLINE double charge_exchange(double temperature) const {
        const Position t = locate(temperature, AmjuelFit::coldest, AmjuelFit::hottest, temperatures);
        return exec::exponential(t.mix(exchange_table[t.index], exchange_table[t.index + 1]));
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
