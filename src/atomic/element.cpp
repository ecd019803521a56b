#include "atomic/element.hpp"

#include <algorithm>
#include <cmath>

#include "atomic/constants.hpp"
#include "config/text.hpp"

namespace flumen::atomic {

double StepFit::ionisation(double temperature) const {
    const auto [energy, p, a, x, k] = voronov;
    const double u = energy / temperature;
    return 1e-6 * a * (1 + p * std::sqrt(u)) * std::pow(u, k) * std::exp(-u) / (x + u);
}

double StepFit::recombination(double temperature) const {
    const double kelvin = si::kelvin_per_ev * temperature;
    double rate = power_law[0] * std::pow(kelvin / 1e4, -power_law[1]);
    if (const auto [a, b, t0, t1, c, t2] = radiative; a > 0) {
        const double low = std::sqrt(kelvin / t0);
        const double power = b + c * std::exp(-t2 / kelvin);
        rate = a / (low * std::pow(1 + low, 1 - power) * std::pow(1 + std::sqrt(kelvin / t1), 1 + power));
    }
    for (const auto& [strength, energy] : dielectronic)
        rate += strength * std::exp(-energy / kelvin) / std::pow(kelvin, 1.5);
    return 1e-6 * rate;
}

// The fits do not meet at their ends, so each fades into the next. Below the first, the rate falls as Te^4.
double Element::cooling(double temperature, double residence) const {
    const double least = cooling_fits.front().coldest;
    const double x = std::log10(std::clamp(temperature, least, 1e4));
    const double y = std::clamp(std::log10(residence / 1e19), -4.0, 0.0);
    const std::array terms{1.0, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
    double logarithm = 0;
    for (const CoolingFit& fit : cooling_fits) {
        double own = 0;
        for (std::size_t n = 0; n < terms.size(); ++n) own += fit.coefficients[n] * terms[n];
        const double share = std::clamp(0.5 + (x - std::log10(fit.coldest)) / 0.08, 0.0, 1.0);
        logarithm = std::lerp(logarithm, own, fit.coldest == least ? 1 : share);
    }
    return std::pow(10, logarithm) * std::pow(std::min(temperature / least, 1.0), 4) / si::elementary_charge;
}

const Element& element(std::string_view symbol) {
    return *std::ranges::find(elements(), config::lower_case(symbol),
                              [](const Element& known) { return config::lower_case(known.symbol); });
}

}  // namespace flumen::atomic
