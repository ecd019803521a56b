#include "solvers/edge/mesh/flux_lines.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "config/error.hpp"

namespace flumen::edge {
namespace {

using tokamak::Equilibrium;
using tokamak::Point;

/// Whole shares of `total`, each at least `least`, in proportion to `weights`.
std::vector<int> share_out(const std::vector<double>& weights, int total, int least) {
    std::vector<int> shares(weights.size(), least);
    for (int given = least * static_cast<int>(weights.size()); given < total; ++given) {
        std::size_t neediest = 0;
        for (std::size_t n = 0; n < weights.size(); ++n)
            if (weights[n] / (shares[n] + 0.5) > weights[neediest] / (shares[neediest] + 0.5)) neediest = n;
        ++shares[neediest];
    }
    return shares;
}

/// Where a column can begin or end: two cuts, and between them a branch of a separatrix.
struct Gate {
    Line line;
    Point origin;
    Point direction;  // of the branch, away from the origin
    double level = 0;
    int index = 0;  // of that level
    int sense = 0;  // 1 if the branch leads along the surfaces, and -1 if against them
    std::array<int, 2> cuts{};
    bool is_used = false;
};

/// One short step along a column, and the width of the column that it covers.
struct Stride {
    Point from;
    Point to;
    double level;
    double width;
};

struct Survey {
    const Gate* start;
    const Gate* end = nullptr;  // none, for a column that ends in the wall
    std::vector<Stride> strides{};
    double width = 0;
};

class Tracer {
public:
    Tracer(const Equilibrium& equilibrium, const Levels& levels)
        : equilibrium_(equilibrium), levels_(levels.values), step_(equilibrium.wall().perimeter() / 2000) {
        for (std::size_t n = 0; n < levels.of_x_points.size(); ++n)
            if (levels.of_x_points[n] >= 0) add_x_point(equilibrium.x_points()[n], levels.of_x_points[n]);
        if (equilibrium.is_limited() || gates_.empty()) add_midplane_cut(std::max(levels.of_boundary - 1, 0));
    }

    std::vector<Column> columns(int cells) {
        std::vector<Survey> surveys;
        std::vector<double> widths;
        // So that the mirror image of an equilibrium gets the mirror image of its mesh.
        const int first_sense = equilibrium_.boundary_point().z < equilibrium_.axis().z ? 1 : -1;
        for (const int sense : {first_sense, -first_sense})
            for (Gate& gate : gates_)
                if (gate.sense == sense && !gate.is_used) widths.push_back(surveys.emplace_back(survey(gate)).width);
        const auto shares = share_out(widths, cells, 1);
        std::vector<Column> all;
        all.reserve(surveys.size());
        for (std::size_t n = 0; n < surveys.size(); ++n) all.push_back(fill(surveys[n], shares[n]));
        return all;
    }

private:
    /// Follows the gradient up or down through the levels from `index` on, and notes where it meets each.
    void follow(Point point, int index, int way, Line& line, std::vector<Point>* path = nullptr) {
        for (int steps = 0; index >= 0 && index < std::ssize(levels_) && steps < 1000; ++steps) {
            if (!equilibrium_.grid().covers(point)) return;
            const auto flux = equilibrium_.level(point);
            const double slope = length(flux.gradient);
            const double bend = std::hypot(flux.rr, flux.zz, std::sqrt(2) * flux.rz);
            const double left = way * (levels_[index] - flux.value) / slope;
            const double stride = std::min({left, 4 * step_, 0.2 * slope / bend});
            const Point halfway = point + way * stride / 2 * unit(flux.gradient);
            point = point + way * stride * unit(equilibrium_.level(halfway).gradient);
            if (stride == left) {
                point = equilibrium_.project(point, levels_[index]);
                line[index] = {point, nodes_++};
                index += way;
                steps = 0;
            } else if (!(stride > 1e-6 * step_)) {
                return;  // it has run into an extremum
            }
            if (path != nullptr) path->push_back(point);
        }
    }

    Line line_through(Point point, double level) {
        Line line(levels_.size());
        const int above = static_cast<int>(std::ranges::lower_bound(levels_, level) - levels_.begin());
        follow(point, above, 1, line);
        follow(point, above - 1, -1, line);
        return line;
    }

    /// Returns the cut's number.
    int add_cut(Point origin, Point direction, int index, int way, Line& line) {
        follow(origin + 0.01 * step_ * direction, index + way, way, line, &cuts_.emplace_back(1, origin));
        return static_cast<int>(cuts_.size()) - 1;
    }

    void add_x_point(const tokamak::XPoint& x_point, int index) {
        const auto flux = equilibrium_.level(x_point.at);
        const double angle = std::atan2(2 * flux.rz, flux.rr - flux.zz) / 2;
        const double spread = std::hypot((flux.rr - flux.zz) / 2, flux.rz);
        const double mean = (flux.rr + flux.zz) / 2;
        const Point rising{std::cos(angle), std::sin(angle)};
        const Point axes[2] = {(1 / std::sqrt(spread + mean)) * rising,
                               (1 / std::sqrt(spread - mean)) * turned(rising)};

        Line halves[2][2];  // rising or falling, then by sign
        int cuts[2][2];
        for (int axis = 0; axis < 2; ++axis)
            for (int n = 0; n < 2; ++n) {
                halves[axis][n].resize(levels_.size());
                cuts[axis][n] =
                    add_cut(x_point.at, (1 - 2 * n) * unit(axes[axis]), index, 1 - 2 * axis, halves[axis][n]);
            }
        const LineNode node{x_point.at, nodes_++};
        for (int up = 0; up < 2; ++up)
            for (int down = 0; down < 2; ++down) {
                Line line = halves[0][up];
                std::copy_n(halves[1][down].begin(), index, line.begin());
                line[index] = node;
                const Point branch = unit((1 - 2 * up) * axes[0] + (1 - 2 * down) * axes[1]);
                gates_.push_back({line,
                                  x_point.at,
                                  branch,
                                  x_point.level,
                                  index,
                                  up == down ? 1 : -1,
                                  {cuts[0][up], cuts[1][down]}});
            }
    }

    void add_midplane_cut(int index) {
        const Point origin = equilibrium_.surface(levels_[index], 1).front();
        const Point outward = unit(equilibrium_.level(origin).gradient);
        Line line(levels_.size());
        line[index] = {origin, nodes_++};
        const std::array cuts{add_cut(origin, outward, index, 1, line), add_cut(origin, -1 * outward, index, -1, line)};
        if (index == 0) cuts_.back().push_back(origin - step_ * outward);
        for (const int sense : {1, -1})
            gates_.push_back({line, origin, sense * turned(outward), levels_[index], index, sense, cuts});
    }

    /// The gate that a step runs into, if any.
    Gate* gate_between(Point from, Point to, const Gate& start, bool is_near_start) {
        Gate* nearest = nullptr;
        double first = 1;
        for (Gate& gate : gates_) {
            if (gate.sense == start.sense || (is_near_start && length(gate.origin - start.origin) == 0)) continue;
            // So close to an X-point, a step cannot follow the surface.
            if (length(from - gate.origin) < 2 * step_ && dot(from - gate.origin, gate.direction) > 0) return &gate;
            for (const int cut : gate.cuts)
                for (std::size_t n = 1; n < cuts_[cut].size(); ++n) {
                    const Point a = cuts_[cut][n - 1];
                    const Point edge = cuts_[cut][n] - a;
                    const double along_step = cross(a - from, edge) / cross(to - from, edge);
                    const double along_edge = cross(a - from, to - from) / cross(to - from, edge);
                    if (along_step >= 0 && along_step <= first && along_edge >= 0 && along_edge <= 1)
                        std::tie(first, nearest) = std::pair(along_step, &gate);
                }
        }
        return nearest;
    }

    /// The levels at which `line` is inside the wall, and joined there to the plasma of the line before it.
    std::vector<bool> in_plasma(const Line& line, const std::vector<bool>& before) const {
        std::vector<bool> joined(line.size(), false);
        for (std::size_t first = 0, n = 0; n <= line.size(); ++n) {
            if (n < line.size() && line[n].number >= 0 && equilibrium_.wall().contains(line[n].at)) continue;
            if (std::any_of(before.begin() + first, before.begin() + n, std::identity{}))
                std::fill(joined.begin() + first, joined.begin() + n, true);
            first = n + 1;
        }
        return joined;
    }

    /// The harmonic mean, because the narrowest cells set the time step.
    double width_between(const Line& a, const Line& b, const std::vector<bool>& levels) const {
        double sum = 0;
        int count = 0;
        for (std::size_t n = 0; n < a.size(); ++n)
            if (levels[n] && b[n].number >= 0) {
                sum += 1 / std::max(length(a[n].at - b[n].at), 1e-9 * step_);
                ++count;
            }
        return count == 0 ? step_ : count / sum;
    }

    /// Walks along a separatrix from a gate or, once that has left the wall, along the nearest surface that has not.
    Survey survey(Gate& start) {
        start.is_used = true;
        Survey survey{&start};
        Line line = start.line;
        std::vector<bool> alive(levels_.size(), false);
        alive[start.index] = true;
        alive = in_plasma(line, alive);
        Point point = start.origin;
        double level = start.level;
        while (survey.end == nullptr && std::ranges::any_of(alive, std::identity{})) {
            if (survey.strides.size() > 20000) refuse(point, "a flux surface never ends");
            if (!equilibrium_.wall().contains(point)) {
                int nearest = -1;
                for (int n = 0; n < std::ssize(levels_); ++n)
                    if (alive[n] && (nearest < 0 || std::abs(n - start.index) < std::abs(nearest - start.index)))
                        nearest = n;
                std::tie(point, level) = std::pair(line[nearest].at, levels_[nearest]);
            }
            const bool is_first = survey.strides.empty();
            const Point direction =
                is_first ? start.direction : start.sense * turned(unit(equilibrium_.level(point).gradient));
            Point next = equilibrium_.project(point + step_ * direction, level);
            Gate* end = gate_between(point, next, start, survey.strides.size() < 3);
            if (end != nullptr) {
                if (std::exchange(end->is_used, true)) refuse(point, "two columns of the mesh overlap");
                survey.end = end;
                next = point;
            }
            Line next_line = end != nullptr ? end->line : line_through(next, level);
            survey.width +=
                survey.strides.emplace_back(point, next, level, width_between(line, next_line, alive)).width;
            alive = in_plasma(next_line, alive);
            line = std::move(next_line);
            point = next;
        }
        return survey;
    }

    Column fill(const Survey& survey, int cells) {
        Column column{survey.start->line};
        auto stride = survey.strides.begin();
        double covered = 0;
        for (int n = 1; n <= cells; ++n) {
            const double wanted = survey.width * n / cells;
            while (stride + 1 != survey.strides.end() && covered + stride->width < wanted) covered += (stride++)->width;
            const Point seed = stride->from + (wanted - covered) / stride->width * (stride->to - stride->from);
            column.push_back(n == cells && survey.end != nullptr
                                 ? survey.end->line
                                 : line_through(equilibrium_.project(seed, stride->level), stride->level));
        }
        if (survey.start->sense < 0) std::ranges::reverse(column);
        return column;
    }

    [[noreturn]] void refuse(Point at, const std::string& cause) const {
        throw InputError(
            "{}: cannot be meshed: {} near R = {:.4f} m, Z = {:.4f} m. Try a narrower range from mesh.core to "
            "mesh.outer.",
            equilibrium_.name(), cause, at.r, at.z);
    }

    const Equilibrium& equilibrium_;
    const std::vector<double>& levels_;
    double step_;
    int nodes_ = 0;
    std::vector<std::vector<Point>> cuts_;
    std::vector<Gate> gates_;
};

}  // namespace

Levels::Levels(const Equilibrium& equilibrium, double lowest, double highest, double packing, int cells) {
    constexpr double snap = 0.35;  // of a cell
    const auto even = [&](double level) { return std::asinh((level - 1) / packing); };
    const double cell = (even(highest) - even(lowest)) / cells;
    const auto is_close = [&](double a, double b) { return std::abs(even(a) - even(b)) < snap * cell; };
    std::vector<double> breaks{lowest, highest};
    if (highest > 1) breaks.push_back(1);
    for (const auto& x_point : equilibrium.x_points())
        if (x_point.level > lowest && x_point.level < highest && highest > 1 &&
            std::ranges::none_of(breaks, [&](double level) { return is_close(level, x_point.level); }))
            breaks.push_back(x_point.level);
    std::ranges::sort(breaks);

    std::vector<double> spans;
    for (std::size_t n = 1; n < breaks.size(); ++n) spans.push_back(even(breaks[n]) - even(breaks[n - 1]));
    const auto shares = share_out(spans, cells, 1);
    of_x_points.assign(equilibrium.x_points().size(), -1);
    for (std::size_t n = 0; n < spans.size(); ++n) {
        const int index = static_cast<int>(values.size());
        if (breaks[n] == 1) of_boundary = index;
        for (std::size_t x = 0; x < of_x_points.size() && n > 0; ++x)
            if (const double level = equilibrium.x_points()[x].level;
                level == breaks[n] || (of_x_points[x] < 0 && is_close(level, breaks[n])))
                of_x_points[x] = index;
        values.push_back(breaks[n]);
        for (int step = 1; step < shares[n]; ++step)
            values.push_back(1 + packing * std::sinh(even(breaks[n]) + spans[n] * step / shares[n]));
    }
    values.push_back(highest);
}

std::vector<Column> trace_columns(const Equilibrium& equilibrium, const Levels& levels, int cells) {
    return Tracer(equilibrium, levels).columns(cells);
}

}  // namespace flumen::edge
