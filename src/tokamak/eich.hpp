// The fit of a target's heat flux (Eich et al. 2011): an exponential from the separatrix on, blurred by a Gaussian.
#pragma once

#include <optional>
#include <vector>

namespace flumen::tokamak {

struct EichSample {
    double distance;  // from the separatrix, at the outer midplane
    double flux;
};

struct EichProfile {
    double width;
    double spreading;
    double height = 0;
    double background = 0;
    double explained = 0;  // of the samples' variance, times their count; zero for no peak

    /// Of these widths, with the height and the background that fit best.
    static EichProfile through(const std::vector<EichSample>& samples, double width, double spreading);
    double operator()(double distance) const;
};

/// Unweighted least squares, with a free height and background. None for fewer than six samples, or with no peak.
std::optional<EichProfile> fit_eich(const std::vector<EichSample>& samples);

}  // namespace flumen::tokamak
