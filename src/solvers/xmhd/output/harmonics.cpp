#include "solvers/xmhd/output/harmonics.hpp"

#include "solvers/xmhd/equilibrium/along_phi.hpp"

namespace flumen::xmhd {
namespace {

int count_for(int planes) { return std::min(planes / 2, 16); }

Toroidal harmonic_of(const Space& wedges, int periods) {
    return Toroidal::of_harmonic(wedges.toroidal().torus, wedges.toroidal().period, periods);
}

}  // namespace

std::vector<std::string> HarmonicEnergies::names(int planes, int symmetry) {
    std::vector<std::string> names;
    for (int periods = 1; periods <= count_for(planes); ++periods)
        for (const auto& measure : mhd_form().mode_integrals)
            names.push_back(fmt::format("{}_n{}", measure.name, periods * symmetry));
    return names;
}

HarmonicEnergies::HarmonicEnergies(const Space& wedges, const Model& model)
    : wedges_(&wedges), waves_(wedges.mesh(), harmonic_of(wedges, 1), wedges.ranks()), assembler_(waves_, model) {}

std::vector<double> HarmonicEnergies::operator()(const HostVector& state) {
    const auto padded = [&](const HostVector& held) {
        return to_device(wedges_->held().pad(held.values, held.stride()));
    };
    const Vector mean = padded(resampled(state, {}));
    std::vector<double> energies;
    for (int periods = 1; periods <= count_for(state.planes); ++periods) {
        const Vector wave = padded(wave_of(state, periods));
        for (const double energy : assembler_.integrals({mean.data(), wave.data()}, harmonic_of(*wedges_, periods)))
            energies.push_back(energy);
    }
    return energies;
}

}  // namespace flumen::xmhd
