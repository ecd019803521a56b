// A second-order step whose stable length grows as the square of its stages. It has the stability polynomial of
// van der Houwen and Sommeijer's (1980), a + b T_s(w0 + w1 z), but runs the bare Chebyshev recurrence and blends in the
// start at the end, which takes one array less.
#pragma once

#include <vector>

namespace flumen::gk {

/// next = start_weight start + last_weight last + older_weight older + step h rate(last)
struct ChebyshevStage {
    double start_weight;
    double last_weight;
    double older_weight;
    double step;
};

/// As few stages as are stable if no eigenvalue of h times the rate lies below -`reach`.
inline std::vector<ChebyshevStage> chebyshev_stages(double reach) {
    constexpr double damping = 1;  // more than is usual, because the drag gives the eigenvalues imaginary parts
    for (int count = 2;; ++count) {
        const double w0 = 1 + damping / (count * count);
        std::vector<double> t{1, w0};
        std::vector<double> slope{0, 1};
        std::vector<double> curvature{0, 0};
        for (int j = 2; j <= count; ++j) {
            t.push_back(2 * w0 * t[j - 1] - t[j - 2]);
            slope.push_back(2 * t[j - 1] + 2 * w0 * slope[j - 1] - slope[j - 2]);
            curvature.push_back(4 * slope[j - 1] + 2 * w0 * curvature[j - 1] - curvature[j - 2]);
        }
        const double w1 = slope[count] / curvature[count];
        if ((1 + w0) / w1 < reach) continue;

        std::vector<ChebyshevStage> stages{{0, 1, 0, w1 / w0}};
        for (int j = 2; j <= count; ++j) {
            const double share = j < count ? 1 : t[count] * curvature[count] / (slope[count] * slope[count]);
            const double ratio = 2 * share * t[j - 1] / t[j];
            stages.push_back({1 - share, w0 * ratio, share - w0 * ratio, w1 * ratio});
        }
        return stages;
    }
}

}  // namespace flumen::gk
