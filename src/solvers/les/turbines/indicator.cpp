#include "solvers/les/turbines/indicator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace flumen::les {
namespace {

/// exp(-x) I_order(x), for order 0 or 1: a mean over the circle, where the trapezoidal rule converges geometrically.
double scaled_bessel(int order, double x) {
    const double span = std::min(std::numbers::pi, 9 / std::sqrt(x + 1e-300));  // beyond it the integrand is nothing
    constexpr int points = 16;
    double sum = 0;
    for (int n = 0; n < points; ++n) {
        const double cosine = std::cos((n + 0.5) * span / points);
        sum += std::exp(x * (cosine - 1)) * (order == 0 ? 1 : cosine);
    }
    return sum * span / (points * std::numbers::pi);
}

}  // namespace

RadialProfile::RadialProfile(double radius, double filter_width) {
    const double sigma = filter_width / std::sqrt(12.0), tail = 7 * sigma;
    const double area = std::numbers::pi * radius * radius;
    spacing = (radius + tail) / (points - 1);
    for (int point = 0; point < points; ++point) {
        // Simpson's rule over the rings of the disk that lie within the filter's reach.
        const double r = point * spacing;
        const double first = std::clamp(r - tail, 0.0, radius), last = std::min(radius, r + tail);
        constexpr int intervals = 64;
        RadialFactor factor{};
        for (int n = 0; n <= intervals; ++n) {
            const double ring = first + (last - first) * n / intervals;
            const double rule = (n % intervals == 0 ? 1 : 2 + n % 2 * 2) * (last - first) / (3 * intervals);
            const double weight =
                rule * std::exp(-(r - ring) * (r - ring) / (2 * sigma * sigma)) / (area * sigma * sigma);
            factor.thrust += weight * ring * scaled_bessel(0, r * ring / (sigma * sigma));
            factor.swirl += weight * radius * scaled_bessel(1, r * ring / (sigma * sigma));
        }
        factors.push_back(factor);
        concentration += area * 2 * std::numbers::pi * r * factor.thrust * factor.thrust * spacing;
    }
}

}  // namespace flumen::les
