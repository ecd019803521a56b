// Ionisation is from published fits, as Cloudy tabulates them. Recombination and radiation are from general formulas,
// with two lines for each ion, and are good to a factor of about 3.
#include "solvers/xmhd/sources/atoms.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace flumen::xmhd {
namespace {

constexpr Ionisation carbon[]{{11.3, 0, 6.85e-8, 0.193, 0.25},   {24.4, 1, 1.86e-8, 0.286, 0.24},
                              {47.9, 1, 6.35e-9, 0.427, 0.21},   {64.5, 1, 1.5e-9, 0.416, 0.13},
                              {392.1, 1, 2.99e-10, 0.666, 0.02}, {490, 1, 1.23e-10, 0.62, 0.16}};
constexpr Ionisation neon[]{{21.6, 1, 1.5e-8, 0.0329, 0.43},   {41, 0, 1.98e-8, 0.295, 0.2},
                            {63.5, 1, 7.03e-9, 0.0677, 0.39},  {97.1, 1, 4.24e-9, 0.0482, 0.58},
                            {126.2, 1, 2.79e-9, 0.305, 0.25},  {157.9, 0, 3.45e-9, 0.581, 0.28},
                            {207.3, 1, 9.56e-10, 0.749, 0.14}, {239.1, 1, 4.73e-10, 0.992, 0.04},
                            {1196, 1, 3.92e-11, 0.262, 0.2},   {1360.6, 1, 2.77e-11, 0.661, 0.13}};
constexpr Ionisation argon[]{
    {15.8, 1, 5.99e-8, 0.136, 0.26},   {27.6, 1, 6.07e-8, 0.544, 0.21},    {40.9, 1, 3.43e-8, 0.834, 0.17},
    {52.3, 0, 3e-8, 1.03, 0.25},       {75, 1, 8.73e-9, 0.366, 0.31},      {91, 1, 5.78e-9, 0.314, 0.34},
    {124.3, 1, 2.98e-9, 0.703, 0.16},  {143.5, 1, 7.25e-10, 0.207, 0.15},  {422.4, 1, 1.4e-9, 0.696, 0.13},
    {478.7, 1, 4.78e-10, 0.164, 0.31}, {539, 0, 8.02e-10, 0.439, 0.32},    {618.3, 1, 2.88e-10, 0.259, 0.27},
    {686.1, 1, 2.32e-10, 0.362, 0.22}, {755.7, 0, 3.33e-10, 0.412, 0.36},  {854.8, 1, 1.27e-10, 0.91, 0.13},
    {918, 1, 5.21e-11, 0.781, 0.15},   {4120.7, 0, 1.66e-11, 0.435, 0.33}, {4426.2, 1, 4.32e-12, 0.554, 0.18}};

struct Line {
    double energy;    // eV
    double strength;  // of the oscillator
    double gaunt;     // at the threshold
};

/// One into the next shell, and one within the outermost if that is not full.
std::array<Line, 2> lines_of(const Atom& atom, int charge) {
    const int electrons = atom.protons() - charge;
    if (electrons == 0) return {{{1, 0, 0}, {1, 0, 0}}};
    const int outer = electrons > 10 ? electrons - 10 : electrons > 2 ? electrons - 2 : electrons;
    const Line across{0.75 * atom.steps[charge].energy, 0.35 * std::min(outer, 6), 0.15};
    if (electrons > 10) return {across, {1.2 * atom.protons(), 1, 0.6}};
    return {across, {1.8 * atom.protons(), electrons > 2 && electrons < 10 ? 3.0 / atom.protons() : 0, 0.6}};
}

}  // namespace

const std::vector<Atom>& Atom::all() {
    static const std::vector<Atom> atoms{{"carbon", 11.92, carbon}, {"neon", 20.03, neon}, {"argon", 39.66, argon}};
    return atoms;
}

StateRates Atom::rates(int charge, double temperature) const {
    const double z = charge;
    StateRates rates{0, 0, 0, 1.05e-13 * z * z * std::sqrt(temperature)};  // bremsstrahlung
    for (const auto& [energy, strength, gaunt] : lines_of(*this, charge)) {
        // Excitation (van Regemorter 1962; Mewe 1972).
        rates.radiation += 1.58e-5 * strength * (gaunt + 0.28 * std::log1p(temperature / energy)) *
                           std::exp(-energy / temperature) / std::sqrt(temperature);
        // Dielectronic recombination (Burgess 1965).
        const double x = energy / (13.6 * (z + 1));
        rates.recombination += 2.4e-9 * std::pow(temperature, -1.5) * strength *
                               std::sqrt(z * std::pow(z + 1, 5) / (z * z + 13.4) * x) /
                               (1 + 0.105 * x + 0.015 * x * x) *
                               std::exp(-energy / temperature / (1 + 0.015 * z * z * z / ((z + 1) * (z + 1))));
    }
    rates.cooling = rates.radiation;
    if (charge < protons()) {
        const auto& [energy, p, a, x, k] = steps[charge];
        const double u = energy / temperature;
        rates.ionisation = a * (1 + p * std::sqrt(u)) * std::pow(u, k) * std::exp(-u) / (x + u);
        rates.cooling += energy * rates.ionisation;
    }
    if (charge > 0) {
        // Radiative recombination (Seaton 1959).
        const double energy = steps[charge - 1].energy;
        const double u = energy / temperature;
        rates.recombination +=
            5.2e-14 * z * std::sqrt(u) * std::max(0.1, 0.43 + 0.5 * std::log(u) + 0.469 / std::cbrt(u));
        rates.cooling += temperature * rates.recombination;
        rates.radiation += (temperature + energy) * rates.recombination;
    }
    return {1e-6 * rates.ionisation, 1e-6 * rates.recombination, 1e-6 * rates.cooling, 1e-6 * rates.radiation};
}

}  // namespace flumen::xmhd
