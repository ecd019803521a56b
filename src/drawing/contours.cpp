#include "drawing/contours.hpp"

#include <cmath>

namespace flumen::drawing {

std::vector<Polyline> contours(const analysis::Raster& raster, int levels) {
    double least = analysis::missing;
    double most = analysis::missing;
    for (const double value : raster.values) {
        least = std::fmin(least, value);
        most = std::fmax(most, value);
    }
    const analysis::Axis& x = raster.axes.at(0);
    const analysis::Axis& y = raster.axes.at(1);
    std::vector<Polyline> pieces;
    for (std::int64_t j = 0; j + 1 < y.count; ++j)
        for (std::int64_t i = 0; i + 1 < x.count; ++i) {
            const double* first = &raster.values[j * x.count + i];
            const std::array values{first[0], first[1], first[x.count + 1], first[x.count], first[0]};
            if (std::isnan(values[0] + values[1] + values[2] + values[3])) continue;
            const std::array across{x.centre(i), x.centre(i + 1), x.centre(i + 1), x.centre(i), x.centre(i)};
            const std::array up{y.centre(j), y.centre(j), y.centre(j + 1), y.centre(j + 1), y.centre(j)};
            for (int n = 0; n < levels; ++n) {
                const double level = least + (most - least) * (n + 0.5) / levels;
                for (int side = 0; side < 4; ++side) {
                    if ((values[side] < level) == (values[side + 1] < level)) continue;
                    const double share = (level - values[side]) / (values[side + 1] - values[side]);
                    if (pieces.empty() || pieces.back().size() == 2) pieces.emplace_back();
                    pieces.back().push_back(
                        {std::lerp(across[side], across[side + 1], share), std::lerp(up[side], up[side + 1], share)});
                }
            }
        }
    return pieces;
}

}  // namespace flumen::drawing
