#include <png.h>

#include <algorithm>
#include <cmath>

#include "config/error.hpp"
#include "drawing/canvas.hpp"
#include "drawing/font.hpp"

namespace flumen::drawing {
namespace {

constexpr double zoom = 2.5;  // pixels in a CSS pixel

class Bitmap : public Canvas {
public:
    explicit Bitmap(Point size) : image_{std::lround(zoom * size[0]), std::lround(zoom * size[1]), {}} {
        image_.pixels.assign(image_.columns * image_.rows, {255, 255, 255});
        ink_.resize(image_.pixels.size());
    }

    /// Lines that cross share their ink, so that a pale pen stays pale.
    void lines(const std::vector<Polyline>& lines, Pen pen) override {
        std::vector<std::int64_t> touched;
        for (const Polyline& line : lines)
            for (std::size_t n = 1; n < line.size(); ++n) stroke(line[n - 1], line[n], pen.width, touched);
        for (const std::int64_t at : touched) blend(at, pen.colour, std::exchange(ink_[at], 0));
    }

    void text(const std::string& text, Point at, Anchor anchor, bool upright) override {
        Lettering lettering = lettering_of(text);
        for (Polyline& line : lettering.strokes)
            for (Point& point : line) {
                const double ahead = point[0] - lettering.width * static_cast<int>(anchor) / 2;
                point = upright ? Point{at[0] - point[1], at[1] - ahead} : Point{at[0] + ahead, at[1] - point[1]};
            }
        lines(lettering.strokes, {{}, 1.05});
    }

    void image(const Image& image, Frame frame) override {
        const auto source = [](std::int64_t pixel, double start, double length, std::int64_t count) {
            const double share = ((static_cast<double>(pixel) + 0.5) / zoom - start) / length;
            return std::clamp<std::int64_t>(static_cast<std::int64_t>(share * static_cast<double>(count)), 0,
                                            count - 1);
        };
        for (std::int64_t j = row(frame.top); j < row(frame.bottom()); ++j)
            for (std::int64_t i = column(frame.left); i < column(frame.right()); ++i)
                blend(j * image_.columns + i,
                      image.pixels[source(j, frame.top, frame.height, image.rows) * image.columns +
                                   source(i, frame.left, frame.width, image.columns)],
                      1);
    }

    std::string finish() override { return image_.to_png(); }

private:
    std::int64_t column(double x) const { return std::clamp<std::int64_t>(std::lround(zoom * x), 0, image_.columns); }
    std::int64_t row(double y) const { return std::clamp<std::int64_t>(std::lround(zoom * y), 0, image_.rows); }

    void blend(std::int64_t at, Colour colour, double coverage) {
        const auto mix = [share = coverage * colour.opacity / 255](std::uint8_t& old, std::uint8_t part) {
            old = static_cast<std::uint8_t>(std::lround(old + share * (part - old)));
        };
        mix(image_.pixels[at].red, colour.red);
        mix(image_.pixels[at].green, colour.green);
        mix(image_.pixels[at].blue, colour.blue);
    }

    /// A pixel's ink follows its distance from the segment.
    void stroke(Point from, Point to, double width, std::vector<std::int64_t>& touched) {
        const double reach = width / 2 + 1 / zoom;
        const double dx = to[0] - from[0];
        const double dy = to[1] - from[1];
        const double length_squared = std::max(dx * dx + dy * dy, 1e-12);
        for (auto j = row(std::min(from[1], to[1]) - reach); j < row(std::max(from[1], to[1]) + reach); ++j)
            for (auto i = column(std::min(from[0], to[0]) - reach); i < column(std::max(from[0], to[0]) + reach); ++i) {
                const double x = (static_cast<double>(i) + 0.5) / zoom - from[0];
                const double y = (static_cast<double>(j) + 0.5) / zoom - from[1];
                const double along = std::clamp((x * dx + y * dy) / length_squared, 0.0, 1.0);
                const double distance = std::hypot(x - along * dx, y - along * dy);
                const auto coverage = static_cast<float>(std::min(1.0, zoom * (width / 2 - distance) + 0.5));
                float& ink = ink_[j * image_.columns + i];
                if (ink == 0 && coverage > 0) touched.push_back(j * image_.columns + i);
                ink = std::max(ink, coverage);
            }
    }

    Image image_;
    std::vector<float> ink_;
};

}  // namespace

std::unique_ptr<Canvas> png_canvas(Point size) { return std::make_unique<Bitmap>(size); }

std::string Image::to_png() const {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(columns);
    png.height = static_cast<png_uint_32>(rows);
    png.format = PNG_FORMAT_RGBA;
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    std::string bytes(size, '\0');
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, pixels.data(), 0, nullptr) == 0)
        throw RunError("cannot make a PNG: {}", static_cast<const char*>(png.message));
    bytes.resize(size);
    return bytes;
}

}  // namespace flumen::drawing
