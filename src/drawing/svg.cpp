#include <fmt/format.h>

#include "drawing/canvas.hpp"

namespace flumen::drawing {
namespace {

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t at = 0; at < bytes.size(); at += 3) {
        const std::string_view group = bytes.substr(at, 3);
        unsigned bits = 0;
        for (std::size_t n = 0; n < 3; ++n) bits = bits << 8 | (n < group.size() ? std::uint8_t(group[n]) : 0);
        for (std::size_t n = 0; n < 4; ++n) text += n <= group.size() ? digits[bits >> (18 - 6 * n) & 63] : '=';
    }
    return text;
}

class Svg : public Canvas {
public:
    explicit Svg(Point size)
        : text_(fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0:.0f}" height="{1:.0f}" )"
                            R"(viewBox="0 0 {0:.0f} {1:.0f}" font-family="sans-serif" font-size="{2}" )"
                            R"(stroke-linecap="round" stroke-linejoin="round">)",
                            size[0], size[1], font_size)) {}

    void lines(const std::vector<Polyline>& lines, Pen pen) override {
        const auto [red, green, blue, opacity] = pen.colour;
        text_ += fmt::format(R"(<path fill="none" stroke="#{:02x}{:02x}{:02x}" stroke-opacity="{:.2f}" )"
                             R"(stroke-width="{}" d=")",
                             red, green, blue, opacity / 255.0, pen.width);
        for (const Polyline& line : lines)
            for (const Point& point : line)
                text_ += fmt::format("{}{:.1f} {:.1f}", &point == line.data() ? 'M' : ' ', point[0], point[1]);
        text_ += "\"/>\n";
    }

    void text(const std::string& text, Point at, Anchor anchor, bool upright) override {
        constexpr std::array anchors{"start", "middle", "end"};
        text_ += fmt::format("<text transform=\"translate({:.1f} {:.1f}){}\" text-anchor=\"{}\">{}</text>\n", at[0],
                             at[1], upright ? " rotate(-90)" : "", anchors[static_cast<int>(anchor)], escaped(text));
    }

    void image(const Image& image, Frame frame) override {
        text_ += fmt::format(
            R"(<image x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" preserveAspectRatio="none" )"
            R"(image-rendering="{}" href="data:image/png;base64,{}"/>)",
            frame.left, frame.top, frame.width, frame.height,
            static_cast<double>(image.columns) < frame.width ? "pixelated" : "auto", base64(image.to_png()));
    }

    std::string finish() override { return text_ + "</svg>\n"; }

private:
    std::string text_;
};

}  // namespace

std::unique_ptr<Canvas> svg_canvas(Point size) { return std::make_unique<Svg>(size); }

std::string escaped(std::string_view text) {
    std::string safe;
    for (const char letter : text) {
        const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
        safe += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
    }
    return safe;
}

}  // namespace flumen::drawing
