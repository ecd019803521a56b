// The fit of a target's heat flux (Eich et al. 2011): an exponential from the separatrix on, blurred by a Gaussian.
#pragma once

#include <optional>
#include <vector>

namespace flumen::edge {

struct EichSample {
    double distance;  // from the separatrix, at the outer midplane
    double flux;
};

struct EichFit {
    double width;
    double spreading;
};

/// Unweighted least squares, with a free height and background. None for fewer than six samples, or with no peak.
std::optional<EichFit> fit_eich(const std::vector<EichSample>& samples);

}  // namespace flumen::edge
