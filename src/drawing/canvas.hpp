// What figures are drawn on. Lengths are in CSS pixels, from the top left.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace flumen::drawing {

using Point = std::array<double, 2>;
using Polyline = std::vector<Point>;

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;
    std::uint8_t opacity = 255;
};

struct Pen {
    Colour colour{};
    double width = 1;
};

struct Frame {
    double left;
    double top;
    double width;
    double height;

    double right() const { return left + width; }
    double bottom() const { return top + height; }
};

struct Image {
    std::int64_t columns;
    std::int64_t rows;
    std::vector<Colour> pixels;  // from the top

    std::string to_png() const;
};

enum class Anchor : std::uint8_t { start, middle, end };

inline constexpr double font_size = 13;

class Canvas {
public:
    virtual ~Canvas() = default;
    /// Their ends are round, so a line of no length is a dot.
    virtual void lines(const std::vector<Polyline>& lines, Pen pen) = 0;
    /// `at` is on the baseline. Upright text reads from the bottom.
    virtual void text(const std::string& text, Point at, Anchor anchor, bool upright = false) = 0;
    virtual void image(const Image& image, Frame frame) = 0;
    /// The content of its file.
    virtual std::string finish() = 0;
};

std::unique_ptr<Canvas> png_canvas(Point size);
std::unique_ptr<Canvas> svg_canvas(Point size);

/// Text for SVG or HTML, in which it then stays text.
std::string escaped(std::string_view text);

}  // namespace flumen::drawing
