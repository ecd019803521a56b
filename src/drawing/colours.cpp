#include "drawing/colours.hpp"

#include <algorithm>
#include <cmath>

namespace flumen::drawing {

Colour shade(double share, bool diverging) {
    // Nine samples each of viridis (van der Walt and Smith) and of ColorBrewer's RdBu (Brewer).
    constexpr std::array viridis{0x440154, 0x472d7b, 0x3b528b, 0x2c728e, 0x21918c,
                                 0x28ae80, 0x5ec962, 0xaddc30, 0xfde725};
    constexpr std::array red_blue{0x2166ac, 0x4393c3, 0x92c5de, 0xd1e5f0, 0xf7f7f7,
                                  0xfddbc7, 0xf4a582, 0xd6604d, 0xb2182b};
    const auto& samples = diverging ? red_blue : viridis;
    const double place = 8 * std::clamp(share, 0.0, 1.0);
    const int below = std::min(7, static_cast<int>(place));
    const auto part = [&](int shift) {
        return static_cast<std::uint8_t>(
            std::lround(std::lerp(samples[below] >> shift & 255, samples[below + 1] >> shift & 255, place - below)));
    };
    return {part(16), part(8), part(0)};
}

Colour palette(std::size_t n) {
    // Okabe and Ito's, which colour-blind readers can tell apart, with grey for its yellow.
    constexpr std::array<Colour, 8> colours{{{0, 114, 178},
                                             {213, 94, 0},
                                             {0, 158, 115},
                                             {204, 121, 167},
                                             {230, 159, 0},
                                             {86, 180, 233},
                                             {130, 130, 130},
                                             {}}};
    return colours[n % colours.size()];
}

}  // namespace flumen::drawing
