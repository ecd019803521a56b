#include "solvers/gk/mesh/field_line.hpp"

#include <algorithm>
#include <array>

namespace flumen::gk {
namespace {

// The embedded pair of Cash and Karp (1990).
constexpr int stages = 6;
constexpr double nodes[stages] = {0, 0.2, 0.3, 0.6, 1, 0.875};
constexpr double couplings[stages][stages] = {
    {},
    {0.2},
    {0.075, 0.225},
    {0.3, -0.9, 1.2},
    {-11.0 / 54, 2.5, -70.0 / 27, 35.0 / 27},
    {1631.0 / 55296, 175.0 / 512, 575.0 / 13824, 44275.0 / 110592, 253.0 / 4096}};
constexpr double fifth_order[stages] = {37.0 / 378, 0, 250.0 / 621, 125.0 / 594, 0, 512.0 / 1771};
constexpr double fourth_order[stages] = {2825.0 / 27648, 0, 18575.0 / 48384, 13525.0 / 55296, 277.0 / 14336, 0.25};

constexpr double tolerance = 1e-11;  // of a step, over the size of the plane
constexpr int most_steps = 1'000'000;

}  // namespace

Real3 FieldLine::slope(const Real3& state, double z) const {
    const Real3 field = geometry_.field({state[0], state[1]}, z);
    const double scale = (geometry_.is_torus ? state[0] : 1) / field[2];
    return {scale * field[0], scale * field[1],
            scale * std::sqrt(field[0] * field[0] + field[1] * field[1] + field[2] * field[2])};
}

double FieldLine::cells_between(const Real3& a, const Real3& b) const {
    return std::max(std::abs(a[0] - b[0]) / geometry_.lattice.spacing.r,
                    std::abs(a[1] - b[1]) / geometry_.lattice.spacing.z);
}

double FieldLine::try_step(double step, const Real3& first_slope, Real3& next) const {
    Real3 slopes[stages] = {first_slope};
    const auto combined = [&](const double* weights, int count) {
        Real3 state = state_;
        for (int k = 0; k < count; ++k)
            for (int n = 0; n < 3; ++n) state[n] += step * weights[k] * slopes[k][n];
        return state;
    };
    for (int k = 1; k < stages; ++k) slopes[k] = slope(combined(couplings[k], k), z_ + nodes[k] * step);
    next = combined(fifth_order, stages);
    const Real3 rough = combined(fourth_order, stages);
    const Int2 cells = geometry_.lattice.cells;
    return (cells_between(next, rough) / std::max(cells[0], cells[1]) +
            std::abs((next[2] - rough[2]) / (first_slope[2] * geometry_.plane_step()))) /
           tolerance;
}

bool FieldLine::is_near_plasma(Point at, double z) const {
    const Lattice& lattice = geometry_.lattice;
    const Int2 cell{static_cast<int>(std::floor((at.r - lattice.origin.r) / lattice.spacing.r)),
                    static_cast<int>(std::floor((at.z - lattice.origin.z) / lattice.spacing.z))};
    return std::ranges::any_of(std::array{0, 1, 2, 3}, [&](int corner) {
        return geometry_.contains(lattice.at({cell[0] + corner % 2, cell[1] + corner / 2}), z);
    });
}

bool FieldLine::has_grazed(Point back) const {
    const Point middle = 0.5 * (*left_vessel_ + back);
    const Point chord = back - *left_vessel_;
    const Point aside = (2 * geometry_.lattice.spacing.r / tokamak::length(chord)) * turned(chord);
    return geometry_.is_in_wall(middle + aside) != geometry_.is_in_wall(middle - aside);
}

// A line goes on behind the wall for as long as it has the plasma's points around it. If it stopped there, it would
// take from points that do not take from it, and short waves would grow where the field grazes the wall.
void FieldLine::move_to(const Real3& next, double z) {
    const Point to{next[0], next[1]};
    const bool is_in_wall = geometry_.is_in_wall(to);
    // It must not come out on the far side of a thin wall, nor leave the band.
    has_stopped_ = (is_in_wall && left_vessel_ && !has_grazed(to)) ||
                   !(geometry_.holds_its_lines || geometry_.is_in_band(to, z, 1e-6));
    if (has_stopped_) return;
    if (is_in_wall)
        left_vessel_.reset();
    else if (!left_vessel_)
        left_vessel_ = at();
    has_stopped_ = !is_in_wall && !is_near_plasma(to, z);
    state_ = next;
    z_ = z;
}

bool FieldLine::advance_to(double z) {
    if (step_ == 0) step_ = std::abs(z - z_);
    for (int steps = 0; z_ != z; ++steps) {
        const Real3 first = slope(state_, z_);
        if (!std::isfinite(first[2]) || steps == most_steps) return false;
        if (has_stopped_) {
            state_[2] += first[2] * (z - z_);
            z_ = z;
            break;
        }
        if (geometry_.has_wall) step_ = std::min(step_, 0.75 / cells_between(first, {}));  // so that it steps over none
        const bool is_last = step_ >= std::abs(z - z_);
        const double step = is_last ? z - z_ : std::copysign(step_, z - z_);
        Real3 next{};
        const double error = try_step(step, first, next);
        if (std::isnan(error)) {  // a long trial can leave the region where the field is known
            step_ = std::abs(step) / 4;
            if (step_ < 1e-6 * geometry_.plane_step()) return false;
            continue;
        }
        if (error <= 1) move_to(next, is_last ? z : z_ + step);
        if (!is_last || error > 1) step_ = std::abs(step) * std::clamp(0.9 * std::pow(error, -0.2), 0.2, 4.0);
    }
    return true;
}

}  // namespace flumen::gk
