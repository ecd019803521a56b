// A plot with its axes, its colour bar and its legend.
#pragma once

#include "drawing/canvas.hpp"
#include "drawing/scale.hpp"

namespace flumen::drawing {

struct Curve {
    enum class Kind : std::uint8_t { line, dots, reference };

    std::string name;  // for the legend
    Values x;
    Values y;
    Kind kind = Kind::line;
};

/// Lines that are no data, such as a mesh or a wall.
struct Overlay {
    std::vector<Polyline> lines;
    Pen pen{};
};

struct Figure {
    std::string title;
    Style x;
    Style y;
    std::vector<Curve> curves{};
    std::vector<Overlay> overlays{};
    bool to_scale = false;  // unless it would be a thin strip

    std::optional<analysis::Raster> map{};
    Style colours{};

    /// A map of a raster with two axes, or the curve of one with one.
    static Figure of(std::string title, analysis::Raster raster);

    std::string to_png() const;
    std::string to_svg() const;
};

}  // namespace flumen::drawing
