#include "solvers/les/subgrid/test_filter.hpp"

#include <cmath>

namespace flumen::les {

TestFilter add_test_filter(config::Case& settings, Flow& flow, int ratio) {
    const Grid& grid = flow.grid;
    const auto kind = settings.table("subgrid").text("filter");
    const double width = ratio * std::sqrt(grid.dx * grid.dy);
    const auto sinc = [](double x) { return x == 0 ? 1 : std::sin(x) / x; };
    // On square cells some modes lie exactly on the cutoff, and rounding must not decide their fate.
    const double cutoff = std::numbers::pi / width * (1 - 1e-13);
    const auto gain = [=](double kx, double ky) {
        if (kind == "cutoff") return Complex{std::hypot(kx, ky) < cutoff ? 1.0 : 0.0, 0};
        if (kind == "gaussian") return Complex{std::exp(-width * width * (kx * kx + ky * ky) / 24), 0};
        return Complex{sinc(kx * width / 2) * sinc(ky * width / 2), 0};
    };
    Band band = grid.resolved_band();
    if (kind == "cutoff")
        band = {static_cast<int>(std::min<double>(band.columns, std::ceil(cutoff / grid.kx_step))),
                static_cast<int>(std::min<double>(band.rows, std::ceil(cutoff / grid.ky_step)))};
    return {flow.transforms.add_multiplier(gain), band};
}

}  // namespace flumen::les
