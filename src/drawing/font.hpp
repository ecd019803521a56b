// A font of pen strokes, so that a PNG gets its labels on a machine that has no fonts.
#pragma once

#include "drawing/canvas.hpp"

namespace flumen::drawing {

struct Lettering {
    std::vector<Polyline> strokes;  // from the start of the baseline, with y upward
    double width = 0;
};

/// It has printable ASCII; any other letter is drawn as a question mark.
Lettering lettering_of(std::string_view text);

}  // namespace flumen::drawing
