// The rates of an impurity's charge states, in the limit of low density.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace flumen::xmhd {

/// Voronov's fit (At. Data Nucl. Data Tables 65, 1997) of the ionisation of one charge state.
struct Ionisation {
    double energy;  // eV
    double p;
    double a;  // cm^3/s
    double x;
    double k;
};

/// For each electron and ion: in m^3/s, and eV m^3/s for the last two.
struct StateRates {
    double ionisation;
    double recombination;
    double cooling;  // of the electrons
    double radiation;
};

struct Atom {
    const char* name;
    double mass;  // in proton masses
    std::span<const Ionisation> steps;

    static const std::vector<Atom>& all();

    int protons() const { return static_cast<int>(steps.size()); }
    /// At an electron temperature in eV.
    StateRates rates(int charge, double temperature) const;
};

}  // namespace flumen::xmhd
