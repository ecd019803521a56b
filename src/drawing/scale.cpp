#include "drawing/scale.hpp"

#include <algorithm>
#include <cmath>

#include "config/error.hpp"

namespace flumen::drawing {
namespace {

/// Of the finite values, or the positive ones. An end that the style gives stands.
Range range_of(const Values& data, bool positive, const std::optional<Range>& given) {
    Range range{HUGE_VAL, -HUGE_VAL};
    for (const double value : data)
        if (std::isfinite(value) && (value > 0 || !positive))
            range = {std::min(range.lower, value), std::max(range.upper, value)};
    if (range.lower > range.upper) range = positive ? Range{1, 1} : Range{0, 0};
    if (given && std::isfinite(given->lower)) range = {given->lower, std::max(range.upper, given->lower)};
    if (given && std::isfinite(given->upper)) range = {std::min(range.lower, given->upper), given->upper};
    if (positive && range.lower <= 0) throw InputError("a logarithmic scale needs a range above zero");
    return range;
}

/// 1, 2 or 5 times a power of ten.
double round_step(double least) {
    const double power = std::pow(10, std::floor(std::log10(least)));
    const double ratio = least / power;
    return power * (ratio <= 1 ? 1 : (ratio <= 2 ? 2 : (ratio <= 5 ? 5 : 10)));
}

/// As "0.25" or "2.5e-7". The largest label of an axis decides, so that all have one form.
std::string label_of(double value, double step, double largest) {
    const auto decade = [](double number) { return static_cast<int>(std::floor(std::log10(number) + 1e-9)); };
    if (std::abs(value) < step / 2) return "0";
    if (largest >= 1e-2 && largest < 1e5) return fmt::format("{:.{}f}", value, std::max(0, -decade(step)));
    const int exponent = decade(std::abs(value));
    return fmt::format("{:.{}g}e{}", value / std::pow(10, exponent), exponent - decade(step) + 1, exponent);
}

}  // namespace

Scale::Scale(Range range, bool logarithmic, double margin)
    : lower_(logarithmic ? std::log10(range.lower) : range.lower),
      upper_(logarithmic ? std::log10(range.upper) : range.upper),
      logarithmic_(logarithmic) {
    // Rounding errors on a constant are not worth a picture, and no tick could name them.
    const double size = logarithmic ? 1 : std::max(std::abs(lower_), std::abs(upper_));
    const double extra = span() > 1e-12 * size && span() > 1e-290 ? margin * span() : (size > 1e-280 ? 0.1 * size : 1);
    lower_ -= extra;
    upper_ += extra;
}

Scale Scale::for_axis(const Style& style, const Values& data) {
    const bool logarithmic = style.logarithmic.value_or(false);
    return {range_of(data, logarithmic, style.range), logarithmic, style.range ? 0 : 0.04};
}

Scale Scale::for_colours(const Style& style, const Values& data) {
    Range range = range_of(data, style.logarithmic.value_or(false), style.range);
    const bool logarithmic = style.logarithmic.value_or(range.lower > 0 && range.upper > 100 * range.lower);
    if (style.range) return {range, logarithmic, 0};
    if (logarithmic) range.lower = std::max(range.lower, 1e-10 * range.upper);
    const double largest = std::max(-range.lower, range.upper);
    if (std::min(-range.lower, range.upper) > 0.1 * largest) range = {-largest, largest};
    return {range, logarithmic, 0};
}

double Scale::share(double value) const { return ((logarithmic_ ? std::log10(value) : value) - lower_) / span(); }

std::vector<Tick> Scale::ticks(double length, double spacing) const {
    const double count = std::max(2.5, length / spacing);
    std::vector<Tick> all;
    const auto add = [&](double value, double step, double largest) {
        if (std::abs(share(value) - 0.5) < 0.5 + 1e-9) all.push_back({share(value), label_of(value, step, largest)});
    };
    if (logarithmic_ && span() >= 0.8) {
        const int stride = static_cast<int>(std::ceil(span() / count));
        for (int decade = static_cast<int>(std::floor(lower_ / stride)) * stride; decade <= upper_; decade += stride) {
            const double power = std::pow(10, decade);
            for (const double factor : span() < 2 ? Values{1, 2, 5} : (span() < 3 ? Values{1, 3} : Values{1}))
                add(factor * power, power, lower_ > -3 && upper_ < 5 ? 1 : 0);
        }
        return all;
    }
    const double lower = logarithmic_ ? std::pow(10, lower_) : lower_;
    const double upper = logarithmic_ ? std::pow(10, upper_) : upper_;
    const double step = round_step((upper - lower) / count);
    for (int n = 0; n <= count + 2; ++n) add((std::floor(lower / step) + n) * step, step, std::max(-lower, upper));
    return all.size() < 2 && count < 4 ? ticks(2 * count * spacing, spacing) : all;  // one tick gives no scale
}

}  // namespace flumen::drawing
