#include "tokamak/flux_spline.hpp"

#include <algorithm>
#include <utility>

namespace flumen::tokamak {
namespace {

/// The slopes, per step, of the not-a-knot spline through `y` (de Boor 1978, chapter IV).
std::vector<double> spline_slopes(const std::vector<double>& y) {
    const std::size_t last = y.size() - 1;
    std::vector<double> upper(y.size(), 2);
    std::vector<double> slope(y.size());
    slope[0] = (-5 * y[0] + 4 * y[1] + y[2]) / 2;
    for (std::size_t n = 1; n < last; ++n) {
        upper[n] = 1 / (4 - upper[n - 1]);
        slope[n] = (3 * (y[n + 1] - y[n - 1]) - slope[n - 1]) * upper[n];
    }
    slope[last] = ((5 * y[last] - 4 * y[last - 1] - y[last - 2]) / 2 - 2 * slope[last - 1]) / (1 - 2 * upper[last - 1]);
    for (std::size_t n = last; n-- > 0;) slope[n] -= upper[n] * slope[n + 1];
    return slope;
}

/// Hermite's cubics on one interval: for each derivative, the weights of the left value and slope, then the right.
struct Weights {
    int interval;
    std::array<std::array<double, 4>, 3> of;

    Weights(double position, int points) {
        interval = position > 0 ? static_cast<int>(std::min(position, points - 2.0)) : 0;
        const double t = position - interval;
        const double s = 1 - t;
        of = {{{s * s * (1 + 2 * t), t * s * s, t * t * (1 + 2 * s), -t * t * s},
               {-6 * t * s, s * (1 - 3 * t), 6 * t * s, t * (3 * t - 2)},
               {12 * t - 6, 6 * t - 4, 6 - 12 * t, 6 * t - 2}}};
    }
};

}  // namespace

Profile::Profile(std::vector<double> values) : values_(std::move(values)), slopes_(spline_slopes(values_)) {}

double Profile::operator()(double level) const {
    const int points = static_cast<int>(values_.size());
    const Weights weights(std::clamp(level, 0.0, 1.0) * (points - 1), points);
    const int n = weights.interval;
    const auto& w = weights.of[0];
    return w[0] * values_[n] + w[1] * slopes_[n] + w[2] * values_[n + 1] + w[3] * slopes_[n + 1];
}

FluxSpline::FluxSpline(Point lower, Point upper, int columns, int rows, const std::vector<double>& values)
    : lower_(lower),
      upper_(upper),
      spacing_{(upper.r - lower.r) / (columns - 1), (upper.z - lower.z) / (rows - 1)},
      columns_(columns),
      rows_(rows),
      nodes_(values.size()) {
    for (std::size_t n = 0; n < values.size(); ++n) nodes_[n][0] = values[n];
    const auto differentiate = [&](int first, int stride, int count, int from, int to) {
        std::vector<double> line(count);
        for (int n = 0; n < count; ++n) line[n] = nodes_[first + n * stride][from];
        line = spline_slopes(line);
        for (int n = 0; n < count; ++n) nodes_[first + n * stride][to] = line[n];
    };
    for (int row = 0; row < rows; ++row) differentiate(row * columns, 1, columns, 0, 1);
    for (int column = 0; column < columns; ++column) {
        differentiate(column, columns, rows, 0, 2);
        differentiate(column, columns, rows, 1, 3);
    }
}

Flux FluxSpline::operator()(Point point) const {
    const Weights r((point.r - lower_.r) / spacing_.r, columns_);
    const Weights z((point.z - lower_.z) / spacing_.z, rows_);
    std::array<std::array<double, 4>, 3> along_r{};
    for (int j = 0; j < 4; ++j)
        for (int i = 0; i < 4; ++i) {
            const double known = nodes_[(z.interval + j / 2) * columns_ + r.interval + i / 2][2 * (j % 2) + i % 2];
            for (int order = 0; order < 3; ++order) along_r[order][j] += r.of[order][i] * known;
        }
    const auto derivative = [&](int by_r, int by_z) {
        double sum = 0;
        for (int j = 0; j < 4; ++j) sum += z.of[by_z][j] * along_r[by_r][j];
        return sum;
    };
    return {derivative(0, 0),
            {derivative(1, 0) / spacing_.r, derivative(0, 1) / spacing_.z},
            derivative(2, 0) / (spacing_.r * spacing_.r),
            derivative(1, 1) / (spacing_.r * spacing_.z),
            derivative(0, 2) / (spacing_.z * spacing_.z)};
}

std::vector<Point> FluxSpline::critical_points() const {
    constexpr int starts = 96;  // along each axis
    const Point size = upper_ - lower_;
    const double scale = length(size);
    const double longest_step = scale / starts;
    std::vector<Point> found;
    for (int j = 0; j < starts; ++j)
        for (int i = 0; i < starts; ++i) {
            const Point start = lower_ + Point{(i + 0.5) / starts * size.r, (j + 0.5) / starts * size.z};
            Point point = start;
            // Newton's method. A point that is far away is left to a start that is nearer.
            for (int pass = 0; pass < 40 && covers(point) && length(point - start) < 2.5 * longest_step; ++pass) {
                const Flux flux = (*this)(point);
                const Point g = flux.gradient;
                const Point step =
                    (1 / flux.determinant()) * Point{flux.zz * g.r - flux.rz * g.z, flux.rr * g.z - flux.rz * g.r};
                point = point - std::min(1.0, longest_step / length(step)) * step;
                if (length(step) < 1e-11 * scale) {
                    if (std::ranges::none_of(found, [&](Point old) { return length(old - point) < 1e-6 * scale; }))
                        found.push_back(point);
                    break;
                }
            }
        }
    return found;
}

}  // namespace flumen::tokamak
