#pragma once

#include "drawing/canvas.hpp"

namespace flumen::drawing {

/// For a share from 0 to 1: viridis or, if `diverging`, blue through white to red.
Colour shade(double share, bool diverging);
/// Of the nth curve.
Colour palette(std::size_t n);

}  // namespace flumen::drawing
