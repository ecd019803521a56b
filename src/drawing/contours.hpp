#pragma once

#include "analysis/data.hpp"
#include "drawing/canvas.hpp"

namespace flumen::drawing {

/// The pieces of so many evenly spaced contours of a raster with two axes, by marching squares.
std::vector<Polyline> contours(const analysis::Raster& raster, int levels);

}  // namespace flumen::drawing
