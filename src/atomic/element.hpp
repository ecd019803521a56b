// The elements, and published fits of their rates at low density.
#pragma once

#include <array>
#include <string>
#include <vector>

namespace flumen::atomic {

/// Between one charge and the next. The coefficients are in the papers' units; the rates in m^3/s, at Te in eV.
struct StepFit {
    std::array<double, 5> voronov;                    // dE, P, A, X, K (Voronov 1997)
    std::array<double, 6> radiative;                  // A, B, T0, T1, C, T2 (Badnell 2006)
    std::vector<std::array<double, 2>> dielectronic;  // c, E (Badnell et al. 2003)
    std::array<double, 2>
        power_law{};  // A, X of A (T / 1e4 K)^-X, in place of `radiative` (Shull and Van Steenberg 1982)

    double potential() const { return voronov[0]; }
    double ionisation(double temperature) const;
    double recombination(double temperature) const;
};

/// From `coldest` on, log10 of the cooling rate is a cubic in log10 Te and log10(ne tau / 1e19) (Mavrin 2017).
struct CoolingFit {
    double coldest;
    std::array<double, 10> coefficients;
};

struct Element {
    std::string symbol;
    int charge;
    double mass;                 // u
    std::vector<StepFit> steps;  // none for hydrogen, which has fits of its own
    std::vector<CoolingFit> cooling_fits;

    /// In eV m^3/s, over all charges, for ions that stay for `residence` = ne tau in s/m^3.
    double cooling(double temperature, double residence) const;
};

const std::vector<Element>& elements();
/// By its symbol, in any letter case.
const Element& element(std::string_view symbol);

}  // namespace flumen::atomic
