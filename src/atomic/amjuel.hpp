// The AMJUEL fits for atomic hydrogen.
#pragma once

namespace flumen::atomic {

/// ln k[cm^3/s] = sum of a_ij (ln T[eV])^i (ln(n / 1e14 m^-3))^j.
struct AmjuelFit {
    // A polynomial is worthless outside the range that it was fitted in, so the arguments are clamped to that.
    static constexpr double coldest = 0.1;
    static constexpr double hottest = 1e4;
    static constexpr double thinnest = 1e14;
    static constexpr double densest = 1e22;

    double coefficients[9][9];

    /// From eV and m^-3 to m^3/s, or to eV m^3/s for an energy.
    double operator()(double temperature, double density) const;
};

namespace amjuel {
extern const AmjuelFit ionisation;
extern const AmjuelFit recombination;
extern const AmjuelFit ionisation_loss;  // of the electrons: the potential energy and the line radiation
extern const AmjuelFit recombination_radiation;
extern const AmjuelFit charge_exchange;  // at the sum of the two temperatures, each over its mass number
// Of molecules, from Janev et al., Elementary Processes in Hydrogen-Helium Plasmas (1987).
extern const AmjuelFit dissociation;
extern const AmjuelFit molecular_ionisation;
}  // namespace amjuel

}  // namespace flumen::atomic
