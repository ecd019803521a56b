#include "solvers/gk/stellarator/flux_surfaces.hpp"

#include <numbers>
#include <numeric>

#include "config/error.hpp"
#include "solvers/gk/mesh/semidefinite_factor.hpp"
#include "solvers/gk/mesh/stencils.hpp"

namespace flumen::gk {
namespace {

constexpr int crossings_a_line = 64;
constexpr double last_label = 1.15;  // beyond it the surfaces are scaled copies, as the series would stray

}  // namespace

FluxSurfaces::FluxSurfaces(const ToroidalField& field, double last_radius, const config::Section& keys)
    : field_(field), step_(2 * std::numbers::pi / (field.periods * sections)), last_radius_(last_radius) {
    const auto guess = keys.has("axis") ? keys.numbers("axis") : std::vector{field.middle.r, field.middle.z};
    if (guess.size() != 2) keys.refuse("axis", "needs R and Z");
    const auto found = find_axis({guess[0], guess[1]}, last_radius);
    if (!found)
        keys.refuse("axis", fmt::format("is needed nearer to the magnetic axis: none was found from ({:.4g}, {:.4g})",
                                        guess[0], guess[1]));

    std::array<std::vector<Crossing>, sections> crossings;
    for (int line = 0; line <= lines; ++line) {
        const double label = 1.0 * line / lines;
        Point at = *found + Point{label * last_radius, 0};
        for (int n = 0; n < (line == 0 ? 1 : crossings_a_line) * sections; at = follow(at, n++ % sections)) {
            const Real3 vector = field.at(at, n % sections * step_);
            const double size = std::hypot(vector[0], vector[1], vector[2]);
            if (!(length(at - *found) < 20 * last_radius + 0.5 * found->r && size > 0))
                keys.refuse("radii",
                            fmt::format("must lie on closed surfaces: the line that starts {:.4g} from the axis "
                                        "leaves the region where the field is known",
                                        label * last_radius));
            largest_fields_[line] = std::max(largest_fields_[line], size);
            if (line == 0)
                sections_[n].axis = at;
            else
                crossings[n % sections].push_back({at, label});
        }
    }
#pragma omp parallel for
    for (int n = 0; n < sections; ++n) fit(sections_[n], crossings[n]);
    // The crossings may leave gaps, so the box is taken from the fit.
    for (int n = 0; n < 4 * sections; ++n)
        for (int ray = 0; ray < 64; ++ray) {
            const Point at = on_surface(1, ray * std::numbers::pi / 32, n * step_ / 4);
            lower = {std::min(lower.r, at.r), std::min(lower.z, at.z)};
            upper = {std::max(upper.r, at.r), std::max(upper.z, at.z)};
        }
}

Point FluxSurfaces::follow(Point at, int section) const {
    const auto slope = [&](Point where, double phi) {
        const Real3 vector = field_.at(where, phi);
        return (where.r / vector[2]) * Point{vector[0], vector[1]};
    };
    const int steps = field_.periods > 2 ? 2 : 6;
    const double h = step_ / steps;
    for (int n = 0; n < steps; ++n) {
        const double phi = section * step_ + n * h;
        const Point first = slope(at, phi);
        const Point second = slope(at + h / 2 * first, phi + h / 2);
        const Point third = slope(at + h / 2 * second, phi + h / 2);
        at = at + h / 6 * (first + 2 * (second + third) + slope(at + h * third, phi + h));
    }
    return at;
}

Point FluxSurfaces::follow_period(Point at) const {
    for (int n = 0; n < sections; ++n) at = follow(at, n);
    return at;
}

/// By Newton's method. A closed line that is hyperbolic is no axis.
std::optional<Point> FluxSurfaces::find_axis(Point guess, double size) const {
    const double h = 1e-6 * size;
    for (int n = 0; n < 50; ++n) {
        const auto miss = [&](Point at) { return follow_period(at) - at; };
        const Point own = miss(guess);
        const Point by_r = (1 / h) * (miss(guess + Point{h, 0}) - own);
        const Point by_z = (1 / h) * (miss(guess + Point{0, h}) - own);
        const Point change = (-1 / cross(by_r, by_z)) * Point{cross(own, by_z), cross(by_r, own)};
        if (!std::isfinite(length(change))) break;
        guess = guess + std::min(1.0, 0.25 * size / length(change)) * change;
        if (length(change) < 1e-10 * size)
            return std::abs(by_r.r + by_z.z + 2) < 2 ? std::optional(guess) : std::nullopt;
    }
    return std::nullopt;
}

std::array<double, FluxSurfaces::harmonics> FluxSurfaces::waves_at(Point offset) {
    const Point turn = length(offset) > 0 ? unit(offset) : Point{1, 0};
    std::array<double, harmonics> waves{1};
    Point wave = turn;
    for (int n = 1; n < harmonics; n += 2, wave = turn.r * wave + turn.z * turned(wave)) {
        waves[n] = wave.r;
        waves[n + 1] = wave.z;
    }
    return waves;
}

void FluxSurfaces::fit(Section& section, const std::vector<Crossing>& crossings) const {
    constexpr int unknowns = powers * harmonics;
    std::vector matrix(unknowns, std::vector<double>(unknowns));
    std::vector<double> right_side(unknowns);
    for (const auto& [at, label] : crossings) {
        const Point offset = (1 / last_radius_) * (at - section.axis);
        const auto waves = waves_at(offset);
        std::array<double, unknowns> row{};
        for (int n = 0; n < unknowns; ++n) row[n] = n < harmonics ? waves[n] : (2 * label - 1) * row[n - harmonics];
        for (int i = 0; i < unknowns; ++i) {
            right_side[i] += row[i] * label * label / dot(offset, offset);
            for (int j = 0; j < unknowns; ++j) matrix[i][j] += row[i] * row[j];
        }
    }
    // Where the lines leave it open, as on rational surfaces, the high harmonics are kept small.
    for (int n = 0; n < unknowns; ++n) matrix[n][n] += 1e-8 * std::pow(n % harmonics, 4);
    section.coefficients = SemidefiniteFactor(matrix).solve(right_side);
}

template <class Visit>
void FluxSurfaces::around(double phi, const Visit& visit) const {
    const int before = static_cast<int>(std::floor(phi / step_));
    const Real4 weights = cubic_weights(phi / step_ - before);
    for (int n = 0; n < 4; ++n) visit(sections_[((before + n - 1) % sections + sections) % sections], weights[n]);
}

Point FluxSurfaces::axis(double phi) const {
    Point sum;
    around(phi, [&](const Section& section, double weight) { sum = sum + weight * section.axis; });
    return sum;
}

FluxSurfaces::Series FluxSurfaces::series_along(Point offset, double phi) const {
    const auto waves = waves_at(offset);
    Series series{};
    around(phi, [&](const Section& section, double weight) {
        for (int power = 0; power < powers; ++power)
            series.terms[power] +=
                weight * std::inner_product(waves.begin(), waves.end(), &section.coefficients[power * harmonics], 0.0);
    });
    return series;
}

double FluxSurfaces::Series::steepness(double label) const {
    double sum = 0;
    for (int power = powers - 1; power >= 0; --power) sum = terms[power] + (2 * label - 1) * sum;
    return std::sqrt(sum);
}

Point FluxSurfaces::on_surface(double label, double theta, double phi) const {
    const Point way{std::cos(theta), std::sin(theta)};
    return axis(phi) + last_radius_ * label / series_along(way, phi).steepness(label) * way;
}

double FluxSurfaces::label(Point at, double phi) const {
    const Point offset = (1 / last_radius_) * (at - axis(phi));
    const Series series = series_along(offset, phi);
    const double r = length(offset);
    // The series is trusted beyond the last surface only while it stays near its value there.
    const double last = series.steepness(1);
    const auto steepness = [&](double s) {
        const double value = series.steepness(std::min(s, last_label));
        return s > 1 && !(std::abs(value / last - 1) < 0.1) ? last * (value > last ? 1.1 : 0.9) : value;
    };
    double low = r * last > 1 ? 1 : 0;
    double high = r * last > 1 ? 1.1 * r * last : 1;
    if (r * last > 2) return r * steepness(last_label);
    for (int halvings = 0; halvings < 44; ++halvings) {
        const double middle = (low + high) / 2;
        (r * steepness(middle) > middle ? low : high) = middle;
    }
    return std::isnan(last) ? last : low;
}

double FluxSurfaces::largest_field(double label) const {
    const int line = std::min(static_cast<int>(label * lines), lines - 1);
    return std::lerp(largest_fields_[line], largest_fields_[line + 1], label * lines - line);
}

double FluxSurfaces::drift(double from_label) const {
    double most = 0;
    for (int ray = 0; ray < 64; ++ray) {
        Point at = on_surface(from_label, ray * std::numbers::pi / 32, 0);
        for (int n = 0; n < sections; ++n) {
            at = follow(at, n);
            const double change = std::abs(label(at, (n + 1) * step_) - from_label);
            if (std::isnan(change)) return change;
            most = std::max(most, change);
        }
    }
    return most;
}

}  // namespace flumen::gk
