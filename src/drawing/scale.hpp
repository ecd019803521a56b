// From values to places along an axis or a colour bar.
#pragma once

#include <optional>

#include "analysis/data.hpp"

namespace flumen::drawing {

using analysis::Range;
using analysis::Values;

/// What is left open follows the data.
struct Style {
    std::string label;
    std::optional<bool> logarithmic{};
    std::optional<Range> range{};
};

struct Tick {
    double share;
    std::string label;
};

class Scale {
public:
    /// With a margin around the data, unless the style gives the range. It is linear unless the style says otherwise.
    static Scale for_axis(const Style& style, const Values& data);
    /// Left open, it is logarithmic for data that spans two decades, and even about zero for data of both signs.
    static Scale for_colours(const Style& style, const Values& data);

    /// From 0 at the lower end to 1 at the upper; not finite for a value that has no place.
    double share(double value) const;
    /// About one for each `spacing` of a `length`.
    std::vector<Tick> ticks(double length, double spacing) const;
    bool is_diverging() const { return !logarithmic_ && lower_ == -upper_; }
    double span() const { return upper_ - lower_; }

private:
    Scale(Range range, bool logarithmic, double margin);

    double lower_;  // of the logarithm, if the scale is one
    double upper_;
    bool logarithmic_;
};

}  // namespace flumen::drawing
