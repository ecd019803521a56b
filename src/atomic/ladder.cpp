#include "atomic/ladder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "atomic/constants.hpp"

namespace flumen::atomic {

std::vector<config::Key> Ladder::keys(const std::string& table) {
    const auto file = [&](const char* name, const char* help) {
        return config::Key{.path = table + name, .type = config::Type::file, .help = help};
    };
    return {file(".scd", "An ADF11 file of ionisation rates, in place of the built-in fit."),
            file(".acd", "Likewise of recombination."),
            file(".plt", "An ADF11 file of line radiation. With prb, it replaces the cooling curve."),
            file(".prb", "An ADF11 file of the radiation by recombination and bremsstrahlung."),
            {.path = table + ".residence",
             .help = "ne tau, for the built-in cooling curve. 1e19 is coronal.",
             .fallback = "5e16",
             .unit = "s/m^3",
             .range = {1e15, 1e19}}};
}

Ladder Ladder::read(const Element& element, const config::Section& keys) {
    Ladder ladder{&element};
    if (element.charge == 1) return ladder;
    const auto read = [&](const char* key, std::optional<Adf11>& rates) {
        const auto file = keys.file(key);
        rates.emplace(file.content, fmt::format("{}: {}", keys.place(key), file.name), element);
    };
    if (keys.has("scd")) read("scd", ladder.ionisation);
    if (keys.has("acd")) read("acd", ladder.recombination);
    if (keys.has("plt") || keys.has("prb")) {
        read("plt", ladder.line_radiation);
        read("prb", ladder.recombination_radiation);
    } else {
        ladder.residence = keys.number("residence");
    }
    return ladder;
}

// A cooling curve is the electrons' whole loss, so with it the energy that recombination frees is radiated too.
ElectronRates Ladder::at(int step, double temperature, double density) const {
    const StepFit& fit = element->steps[step];
    const double up = ionisation ? (*ionisation)(step, temperature, density) : fit.ionisation(temperature);
    const double down = recombination ? (*recombination)(step, temperature, density) : fit.recombination(temperature);
    if (line_radiation)
        return {up, down, fit.potential() * up + (*line_radiation)(step, temperature, density) / si::elementary_charge,
                (*recombination_radiation)(step, temperature, density) / si::elementary_charge};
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
