#include "atomic/hydrogen.hpp"

namespace flumen::atomic {

HydrogenTables::HydrogenTables() {
    std::vector<double> electron_table;
    std::vector<double> exchange_table;
    for (int i = 0; i < HydrogenRates::temperatures; ++i) {
        const double t = spaced(AmjuelFit::coldest, AmjuelFit::hottest, i, HydrogenRates::temperatures);
        exchange_table.push_back(std::log(amjuel::charge_exchange(t, AmjuelFit::thinnest)));
        for (int j = 0; j < HydrogenRates::densities; ++j) {
            const double n = spaced(AmjuelFit::thinnest, AmjuelFit::densest, j, HydrogenRates::densities);
            electron_table.insert(
                electron_table.end(),
                {std::log(amjuel::ionisation(t, n)), std::log(amjuel::recombination(t, n)),
                 std::log(amjuel::ionisation_loss(t, n)), std::log(amjuel::recombination_radiation(t, n))});
        }
    }
    electron_table_.upload(electron_table);
    exchange_table_.upload(exchange_table);
}

}  // namespace flumen::atomic
