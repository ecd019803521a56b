#include "atomic/ladder.hpp"

#include <algorithm>

namespace flumen::atomic {

// A cooling curve is the electrons' whole loss, so with it the energy that recombination frees is radiated too.
ElectronRates Ladder::at(int step, double temperature, double density) const {
    constexpr double electron_volt = 1.602176634e-19;
    const StepFit& fit = element->steps[step];
    const double up = ionisation ? (*ionisation)(step, temperature, density) : fit.ionisation(temperature);
    const double down = recombination ? (*recombination)(step, temperature, density) : fit.recombination(temperature);
    if (line_radiation)
        return {up, down, fit.potential() * up + (*line_radiation)(step, temperature, density) / electron_volt,
                (*recombination_radiation)(step, temperature, density) / electron_volt};
    const double cooling = element->cooling(temperature, residence);
    return {up, down, fit.potential() * up + cooling,
            fit.potential() * down + (step + 1 == element->charge ? cooling : 0)};
}

bool Ladder::covers(double temperature, double density) const {
    return std::ranges::all_of(std::array{&ionisation, &recombination, &line_radiation, &recombination_radiation},
                               [&](const auto* file) { return !*file || (*file)->covers(temperature, density); });
}

void Ladder::tabulate(std::vector<double>& table) const {
    ElectronRates rates{};
    for (int step = 0; step < element->charge; ++step)
        for (int i = 0; i < LadderRates::temperatures; ++i)
            for (int j = 0; j < LadderRates::densities; ++j) {
                if (j == 0 || has_files())
                    rates = at(step, spaced(AmjuelFit::coldest, AmjuelFit::hottest, i, LadderRates::temperatures),
                               spaced(AmjuelFit::thinnest, AmjuelFit::densest, j, LadderRates::densities));
                for (const double rate :
                     {rates.ionisation, rates.recombination, rates.ionisation_loss, rates.recombination_radiation})
                    table.push_back(std::log(std::max(rate, 1e-100)));
            }
}

}  // namespace flumen::atomic
