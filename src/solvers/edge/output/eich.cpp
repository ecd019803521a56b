#include "solvers/edge/output/eich.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::edge {
namespace {

/// The part of the samples' variance that this shape explains, with the best height and background.
double explained(const std::vector<EichSample>& samples, EichFit fit) {
    const auto count = static_cast<double>(samples.size());
    const double ratio = fit.spreading / (2 * fit.width);
    double shapes = 0;
    double fluxes = 0;
    double squares = 0;
    double products = 0;
    for (const auto& [distance, flux] : samples) {
        const double shape =
            std::exp(ratio * ratio - distance / fit.width + std::log(std::erfc(ratio - distance / fit.spreading)));
        shapes += shape;
        fluxes += flux;
        squares += shape * shape;
        products += shape * flux;
    }
    const double covariance = products - shapes * fluxes / count;
    const double variance = squares - shapes * shapes / count;
    return covariance > 0 && variance > 0 ? covariance * covariance / variance : 0;
}

}  // namespace

std::optional<EichFit> fit_eich(const std::vector<EichSample>& samples) {
    if (samples.size() < 6) return std::nullopt;
    const auto [first, last] = std::ranges::minmax(samples, {}, &EichSample::distance);
    const double span = last.distance - first.distance;
    // A search on a logarithmic grid, which closes in on the best point.
    EichFit best{span / 10, span / 30};
    double most = 0;
    for (int pass = 0; pass < 12; ++pass) {
        const double step = std::ldexp(0.4, -pass);
        const EichFit centre = best;
        for (int i = -8; i <= 8; ++i)
            for (int j = -8; j <= 8; ++j) {
                const EichFit fit{centre.width * std::exp(i * step), centre.spreading * std::exp(j * step)};
                if (const double part = explained(samples, fit); part > most)
                    std::tie(most, best) = std::pair(part, fit);
            }
    }
    return most > 0 ? std::optional(best) : std::nullopt;
}

}  // namespace flumen::edge
