#include "solvers/xmhd/output/harmonics.hpp"

#include "solvers/xmhd/equilibrium/along_phi.hpp"

namespace flumen::xmhd {
namespace {

int count_for(int planes) { return std::min(planes / 2, 16); }

}  // namespace

std::vector<std::string> HarmonicEnergies::names(int planes, int symmetry) {
    std::vector<std::string> names;
    for (int periods = 1; periods <= count_for(planes); ++periods)
        for (const auto& measure : mhd_form().mode_integrals)
            names.push_back(fmt::format("{}_n{}", measure.name, periods * symmetry));
    return names;
}

HarmonicEnergies::HarmonicEnergies(const Space& wedges, const Model& model) {
    const Toroidal& along = wedges.toroidal();
    for (int periods = 1; periods <= count_for(along.planes); ++periods)
        assemblers_.emplace_back(
            spaces_.emplace_back(wedges.mesh(), Toroidal::of_harmonic(along.torus, along.period, periods),
                                 wedges.ranks()),
            model);
}

std::vector<double> HarmonicEnergies::operator()(const HostVector& state) {
    const Vector mean = to_device(resampled(state, {}).values);
    std::vector<double> energies;
    for (int n = 0; n < std::ssize(assemblers_); ++n) {
        const Vector wave = to_device(wave_of(state, n + 1).values);
        for (const double energy : assemblers_[n].integrals({mean.data(), wave.data()})) energies.push_back(energy);
    }
    return energies;
}

}  // namespace flumen::xmhd
