#include "drawing/figure.hpp"

#include <algorithm>
#include <cmath>

#include "config/error.hpp"
#include "drawing/colours.hpp"
#include "drawing/font.hpp"

namespace flumen::drawing {
namespace {

constexpr double line_height = 18;
constexpr double bar_width = 14;
constexpr Pen grid_pen{{228, 228, 228}, 0.8};

/// A browser's letters may be a little wider than our own.
double width_of(const std::string& text) { return 1.2 * lettering_of(text).width; }

double widest(const std::vector<Tick>& ticks) {
    double width = 0;
    for (const Tick& tick : ticks) width = std::max(width, width_of(tick.label));
    return width;
}

Polyline border(Frame frame) {
    const Point start{frame.left, frame.top};
    return {start, {frame.right(), frame.top}, {frame.right(), frame.bottom()}, {frame.left, frame.bottom()}, start};
}

Values coordinates(const Figure& figure, int axis) {
    Values all;
    for (const Curve& curve : figure.curves)
        for (std::size_t n = 0; n < curve.x.size(); ++n)
            if (!std::isnan(curve.x[n] + curve.y[n])) all.push_back((axis == 0 ? curve.x : curve.y)[n]);
    for (const Overlay& overlay : figure.overlays)
        for (const Polyline& line : overlay.lines)
            for (const Point& point : line) all.push_back(point[axis]);
    return all;
}

/// Of the points that follow each other within one pixel's width, only the ends and the extremes can be seen.
Polyline thinned(const Polyline& line) {
    Polyline kept;
    for (auto first = line.begin(); first != line.end();) {
        const auto end =
            std::find_if(first, line.end(), [&](Point point) { return std::abs(point[0] - (*first)[0]) > 0.5; });
        const auto [low, high] = std::minmax_element(first, end, [](Point a, Point b) { return a[1] < b[1]; });
        if (end - first <= 4)
            kept.insert(kept.end(), first, end);
        else
            kept.insert(kept.end(), {*first, *std::min(low, high), *std::max(low, high), end[-1]});
        first = end;
    }
    return kept;
}

class Plot {
public:
    explicit Plot(const Figure& figure)
        : figure_(figure),
          x_(Scale::for_axis(figure.x, coordinates(figure, 0))),
          y_(Scale::for_axis(figure.y, coordinates(figure, 1))),
          colours_(Scale::for_colours(figure.colours, figure.map ? figure.map->values : Values{})) {
        if (const double ratio = x_.span() / y_.span(); figure.to_scale && ratio > 0.2 && ratio < 12) {
            frame_.height = std::min(ratio < 0.8 ? 440 : 360.0, (ratio < 3 ? 620 : 860) / ratio);
            frame_.width = frame_.height * ratio;
        }
        y_ticks_ = y_.ticks(frame_.height, 34);
        x_ticks_ = x_.ticks(frame_.width, std::max(50.0, 16 + widest(x_.ticks(frame_.width, 50))));
        colour_ticks_ = colours_.ticks(frame_.height, 34);
        frame_.left = 36 + widest(y_ticks_);
        // A label that is longer than its axis needs room above and below.
        const double overhang =
            (std::max(width_of(figure.y.label), width_of(figure.colours.label)) - frame_.height) / 2;
        frame_.top = std::max(frame_.top, overhang + 4);
        size_[0] = std::max(frame_.right() + (figure.map ? 56 + bar_width + widest(colour_ticks_) : 24),
                            frame_.left + std::min(width_of(figure.title), 700.0) + 8);
        Point next{frame_.left, frame_.bottom() + 38 + line_height};
        size_[1] = frame_.bottom() + std::max(48.0, overhang);
        for (const Curve& curve : figure.curves) {
            const double width = curve.name.empty() ? 0 : 38 + width_of(curve.name);
            if (next[0] > frame_.left && next[0] + width > size_[0]) next = {frame_.left, next[1] + line_height};
            legend_.push_back(next);
            next[0] += width;
            if (width > 0) size_[1] = next[1] + 8;
        }
    }

    std::string draw(std::unique_ptr<Canvas> (*make)(Point)) const {
        const auto canvas = make(size_);
        if (figure_.map) draw_map(*canvas);
        draw_axes(*canvas);
        for (const Overlay& overlay : figure_.overlays) canvas->lines(placed(overlay.lines), overlay.pen);
        for (std::size_t n = 0; n < figure_.curves.size(); ++n) draw_curve(*canvas, n);
        canvas->lines({border(frame_)}, {});
        return canvas->finish();
    }

private:
    Point place(Point share) const {
        return {frame_.left + share[0] * frame_.width, frame_.bottom() - share[1] * frame_.height};
    }

    /// On the canvas, cut at the frame (Liang and Barsky) and wherever a value has no place.
    std::vector<Polyline> placed(const std::vector<Polyline>& lines) const {
        std::vector<Polyline> parts;
        for (const Polyline& line : lines)
            for (std::size_t n = 1; n < line.size(); ++n) {
                const Point a{x_.share(line[n - 1][0]), y_.share(line[n - 1][1])};
                const Point b{x_.share(line[n][0]), y_.share(line[n][1])};
                if (!std::isfinite(a[0] + a[1] + b[0] + b[1])) continue;
                double enter = 0;
                double leave = 1;
                for (const int axis : {0, 1}) {
                    const double change = b[axis] == a[axis] ? 1e-30 : b[axis] - a[axis];
                    const auto [near, far] = std::minmax({(-1e-9 - a[axis]) / change, (1 + 1e-9 - a[axis]) / change});
                    enter = std::max(enter, near);
                    leave = std::min(leave, far);
                }
                if (enter > leave) continue;
                const auto at = [&](double t) { return place({std::lerp(a[0], b[0], t), std::lerp(a[1], b[1], t)}); };
                if (n == 1 || parts.empty() || parts.back().back() != at(enter)) parts.push_back({at(enter)});
                parts.back().push_back(at(leave));
            }
        return parts;
    }

    void draw_curve(Canvas& canvas, std::size_t number) const {
        const Curve& curve = figure_.curves[number];
        const bool is_dots = curve.kind == Curve::Kind::dots || curve.x.size() == 1;
        const Pen pen = curve.kind == Curve::Kind::reference ? Pen{{}, 1} : Pen{palette(number), is_dots ? 5 : 1.7};
        std::vector<Polyline> lines(is_dots ? 0 : 1);
        for (std::size_t n = 0; n < curve.x.size(); ++n) {
            if (is_dots) lines.push_back({{curve.x[n], curve.y[n]}});
            lines.back().push_back({curve.x[n], curve.y[n]});
        }
        lines = placed(lines);
        for (Polyline& line : lines) line = thinned(line);
        if (!curve.name.empty()) {
            const auto [x, y] = legend_[number];
            lines.push_back({{x + (is_dots ? 9 : 0), y - 4}, {x + (is_dots ? 9 : 18), y - 4}});
            canvas.text(curve.name, {x + 24, y}, Anchor::start);
        }
        canvas.lines(lines, pen);
    }

    void draw_axes(Canvas& canvas) const {
        std::vector<Polyline> marks;
        std::vector<Polyline> grid;
        for (const auto& [share, label] : x_ticks_) {
            const Point at = place({share, 0});
            marks.push_back({at, {at[0], at[1] + 4}});
            grid.push_back({at, place({share, 1})});
            canvas.text(label, {at[0], at[1] + line_height}, Anchor::middle);
        }
        for (const auto& [share, label] : y_ticks_) {
            const Point at = place({0, share});
            marks.push_back({at, {at[0] - 4, at[1]}});
            grid.push_back({at, place({1, share})});
            canvas.text(label, {at[0] - 7, at[1] + 4.5}, Anchor::end);
        }
        if (!figure_.to_scale && !figure_.map) canvas.lines(grid, grid_pen);
        canvas.lines(marks, {});
        canvas.text(figure_.title, {frame_.left, frame_.top - 10}, Anchor::start);
        canvas.text(figure_.x.label, {place({0.5, 0})[0], frame_.bottom() + 37}, Anchor::middle);
        canvas.text(figure_.y.label, {line_height, place({0, 0.5})[1]}, Anchor::middle, true);
    }

    void draw_map(Canvas& canvas) const {
        const analysis::Axis& x = figure_.map->axes[0];
        const analysis::Axis& y = figure_.map->axes[1];
        Image image{x.count, y.count, {}};
        for (std::int64_t j = y.count - 1; j >= 0; --j)
            for (std::int64_t i = 0; i < x.count; ++i) {
                const double value = figure_.map->values[j * x.count + i];
                const double share = colours_.share(value);
                const Colour placeless = std::isnan(value) ? Colour{0, 0, 0, 0} : Colour{170, 170, 170};
                image.pixels.push_back(std::isfinite(share) ? shade(share, colours_.is_diverging()) : placeless);
            }
        const auto [left, top] = place({x_.share(x.lower), y_.share(y.upper())});
        const auto [right, bottom] = place({x_.share(x.upper()), y_.share(y.lower)});
        canvas.image(image, {left, top, right - left, bottom - top});

        const Frame bar{frame_.right() + 14, frame_.top, bar_width, frame_.height};
        Image shades{1, 256, {}};
        for (int n = 255; n >= 0; --n) shades.pixels.push_back(shade(n / 255.0, colours_.is_diverging()));
        canvas.image(shades, bar);
        std::vector<Polyline> marks{border(bar)};
        for (const auto& [share, label] : colour_ticks_) {
            const double height = place({0, share})[1];
            marks.push_back({{bar.right(), height}, {bar.right() + 4, height}});
            canvas.text(label, {bar.right() + 7, height + 4.5}, Anchor::start);
        }
        canvas.lines(marks, {});
        canvas.text(figure_.colours.label, {bar.right() + 26 + widest(colour_ticks_), place({0, 0.5})[1]},
                    Anchor::middle, true);
    }

    const Figure& figure_;
    Scale x_;
    Scale y_;
    Scale colours_;
    Frame frame_{0, 30, 400, 270};
    Point size_{};
    std::vector<Tick> x_ticks_;
    std::vector<Tick> y_ticks_;
    std::vector<Tick> colour_ticks_;
    std::vector<Point> legend_;  // where each curve's entry starts
};

}  // namespace

Figure Figure::of(std::string title, analysis::Raster raster) {
    const auto& axes = raster.axes;
    if (axes.empty() || axes.size() > 2)
        throw InputError("a picture needs one or two axes, and this has {}", axes.size());
    if (axes.size() == 1)
        return {std::move(title), {axes[0].label()}, {raster.label()}, {{"", axes[0].centres().values, raster.values}}};
    const auto style = [](const analysis::Axis& axis) {
        return Style{axis.label(), false, Range{axis.lower, axis.upper()}};
    };
    Figure figure{std::move(title), style(axes[0]), style(axes[1])};
    figure.to_scale = axes[0].unit == axes[1].unit;
    figure.colours.label = raster.label();
    figure.map = std::move(raster);
    return figure;
}

std::string Figure::to_png() const { return Plot(*this).draw(png_canvas); }
std::string Figure::to_svg() const { return Plot(*this).draw(svg_canvas); }

}  // namespace flumen::drawing
