#include "tokamak/eich.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::tokamak {
namespace {

double shape_at(double distance, double width, double spreading) {
    const double ratio = spreading / (2 * width);
    return std::exp(ratio * ratio - distance / width + std::log(std::erfc(ratio - distance / spreading)));
}

}  // namespace

double EichProfile::operator()(double distance) const {
    return background + height * shape_at(distance, width, spreading);
}

EichProfile EichProfile::through(const std::vector<EichSample>& samples, double width, double spreading) {
    const auto count = static_cast<double>(samples.size());
    double shapes = 0;
    double fluxes = 0;
    double squares = 0;
    double products = 0;
    for (const auto& [distance, flux] : samples) {
        const double shape = shape_at(distance, width, spreading);
        shapes += shape;
        fluxes += flux;
        squares += shape * shape;
        products += shape * flux;
    }
    const double covariance = products - shapes * fluxes / count;
    const double variance = squares - shapes * shapes / count;
    const double height = covariance / variance;
    return {width, spreading, height, (fluxes - height * shapes) / count,
            covariance > 0 && variance > 0 ? covariance * covariance / variance : 0};
}

std::optional<EichProfile> fit_eich(const std::vector<EichSample>& samples) {
    if (samples.size() < 6) return std::nullopt;
    const auto [first, last] = std::ranges::minmax(samples, {}, &EichSample::distance);
    const double span = last.distance - first.distance;
    // A search on a logarithmic grid, which closes in on the best point.
    EichProfile best{span / 10, span / 30};
    for (int pass = 0; pass < 12; ++pass) {
        const double step = std::ldexp(0.4, -pass);
        const EichProfile centre = best;
        for (int i = -8; i <= 8; ++i)
            for (int j = -8; j <= 8; ++j) {
                const auto fit = EichProfile::through(samples, centre.width * std::exp(i * step),
                                                      centre.spreading * std::exp(j * step));
                if (fit.explained > best.explained) best = fit;
            }
    }
    return best.explained > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace flumen::tokamak
