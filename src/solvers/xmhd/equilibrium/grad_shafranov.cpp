#include "solvers/xmhd/equilibrium/grad_shafranov.hpp"

#include <algorithm>
#include <deque>
#include <numbers>
#include <numeric>

#include "solvers/xmhd/solve/scalar_problem.hpp"
#include "tokamak/flux_spline.hpp"

namespace flumen::xmhd {
namespace {

using Values = std::vector<double>;

double inner(const Values& a, const Values& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

void add_scaled(Values& to, double factor, const Values& from) {
    for (std::size_t n = 0; n < to.size(); ++n) to[n] += factor * from[n];
}

/// Anderson's mixing: the combination of the last few passes whose change is least.
class Mixer {
public:
    Values next(Values image, Values change) {
        passes_.push_front({image, change});
        if (passes_.size() > 6) passes_.pop_back();
        std::vector<Pass> directions;
        for (std::size_t n = 1; n < passes_.size(); ++n) {
            Pass direction = passes_[n];
            direction.add(-1, passes_[n - 1]);
            const double before = inner(direction.change, direction.change);
            for (const Pass& other : directions) direction.remove(other);
            if (inner(direction.change, direction.change) > 1e-12 * before) directions.push_back(direction);
        }
        Pass mixed{std::move(image), std::move(change)};
        for (const Pass& direction : directions) mixed.remove(direction);
        return mixed.image;
    }

private:
    struct Pass {
        Values image;
        Values change;

        void add(double factor, const Pass& other) {
            add_scaled(image, factor, other.image);
            add_scaled(change, factor, other.change);
        }
        void remove(const Pass& other) { add(-inner(change, other.change) / inner(other.change, other.change), other); }
    };

    std::deque<Pass> passes_;
};

double determinant(const Jet& psi) { return psi[3] * psi[5] - psi[4] * psi[4]; }

double slope_of(const std::function<double(double)>& profile, double level) {
    constexpr double step = 1e-3;
    return (profile(level + step) - profile(std::max(0.0, level - step))) / std::min(2 * step, level + step);
}

}  // namespace

// No step is longer than a triangle.
std::optional<Xz> critical_point(const HostField& field, Xz point, int kind) {
    for (int pass = 0; pass < 60; ++pass) {
        const auto triangle = field.mesh().find(point);
        if (!triangle || !field.mesh().in_plasma(*triangle)) break;
        const Jet u = field.in(*triangle, point);
        const Xz step = Xz{u[5] * u[1] - u[4] * u[2], u[3] * u[2] - u[4] * u[1]} * (1 / determinant(u));
        const double longest = field.mesh().scale(field.mesh().triangles()[*triangle][0]);
        if (!std::isfinite(step.length())) break;
        point = point - step * std::min(1.0, longest / step.length());
        if (step.length() < 1e-8 * longest) return kind * determinant(u) > 0 ? std::optional(point) : std::nullopt;
    }
    return std::nullopt;
}

std::vector<Xz> near_critical_points(const HostField& field, int kind) {
    std::vector<Xz> points;
    for (int vertex = 0; vertex < field.mesh().vertex_count(); ++vertex) {
        const Jet u = field.at_vertex(vertex);
        const Xz step{u[5] * u[1] - u[4] * u[2], u[3] * u[2] - u[4] * u[1]};
        if (step.length() < kind * determinant(u) * field.mesh().scale(vertex))
            points.push_back(field.mesh().vertices()[vertex].at);
    }
    return points;
}

void FluxSolution::begin(ScalarProblem& operation) {
    const Space& space = *space_;
    if (problem_.guess) {
        const Constraints walls{.value = problem_.fills_the_mesh ? 1U : 0U, .outside = free_ ? 0U : 1U};
        psi_ = ScalarProblem(space, "projection", walls).solve([&](const Patch& patch, const Sample& sample) {
            return free_ && !space.mesh().in_plasma(patch.triangle) ? 0 : problem_.guess(sample.at);
        });
        return;
    }
    const double flat = problem_.current.value_or(problem_.p_prime(0.5) + problem_.ff_prime(0.5));
    psi_ = operation.solve([&](const Patch&, const Sample&) { return flat; });
    int highest = 0;
    for (int vertex = 0; vertex < space.node_count(); ++vertex)
        if (std::abs(psi_[vertex * vertex_dofs]) > std::abs(psi_[highest * vertex_dofs])) highest = vertex;
    problem_.axis = space.mesh().vertices()[highest].at;
}

void FluxSolution::integrate_profiles() {
    pressure_rise_ = integral_of(problem_.p_prime);
    half_f2_rise_ = integral_of(problem_.ff_prime);
}

FluxSolution::FluxSolution(const Space& space, FluxProblem problem) : space_(&space), problem_(std::move(problem)) {
    ScalarProblem operation(space, "grad_shafranov", {.value = 1, .outside = 1});
    if (problem_.coils != nullptr) free_.emplace(space, *problem_.coils, problem_.axis);
    begin(operation);
    if (!free_) own_ = psi_;
    const auto current = [&](const Patch& patch, const Sample& sample) {
        const auto [scaled, rest] = source(patch, sample);
        return scale_ * scaled + rest;
    };

    Mixer mixer;
    for (int pass = 1;; ++pass) {
        find_axis_and_edge();
        at_points_ = operation.at_points(psi_);
        if (problem_.spin) integrate_profiles();
        hold_current();
        const Values image = operation.solve(current, free_ ? free_->wall_values(current) : own_);
        if (own_.empty()) {
            own_ = image;
        } else {
            Values change = image;
            add_scaled(change, -1, own_);
            const double error =
                std::sqrt(inner(change, change) / space.node_count()) / std::abs(edge_psi_ - axis_psi_);
            // Beside an X-point, points of the quadrature may hop in and out of the private flux.
            if (error < (pass < 40 ? 1e-11 : 1e-5)) break;
            if (pass == 100)
                throw RunError("the Grad-Shafranov equation did not converge: psi still changes by {:.2g} a pass",
                               error);
            own_ = mixer.next(image, change);
        }
        psi_ = free_ ? free_->with_coils(own_) : own_;
    }
    integrate_profiles();
    for (int n = 0; n <= 100; ++n)
        if (std::isnan(f(n / 100.0)))
            throw RunError("the Grad-Shafranov solution has F^2 < 0 at psi_n = {}: F at the edge is too small",
                           n / 100.0);
}

void FluxSolution::find_axis_and_edge() {
    const HostField psi = field();
    const auto axis = critical_point(psi, problem_.axis, 1);
    if (!axis)
        throw RunError("the Grad-Shafranov equation did not converge: there is no magnetic axis near {}",
                       to_string(problem_.axis));
    problem_.axis = *axis;
    axis_psi_ = psi.at(*axis)[0];
    if (problem_.fills_the_mesh) return;

    const double outward = psi.at(*axis)[3];
    const auto flux = [&](Xz point) { return psi.in(psi.mesh().nearest(point, Vertex::plasma), point)[0]; };
    const auto height = [&](Xz point) { return (flux(point) - axis_psi_) * outward; };
    std::vector<Xz> saddles;
    for (const Xz guess : problem_.seeks_x_points ? near_critical_points(psi, -1) : problem_.x_points)
        if (const auto point = critical_point(psi, guess, -1))
            if (std::ranges::none_of(saddles, [&](Xz other) { return (other - *point).length() < 1e-6; }))
                saddles.push_back(*point);
    problem_.x_points = saddles;
    std::vector<Xz> bounds = saddles;
    for (const Xz point : problem_.limiter)
        if (psi.mesh().holds_plasma_at(point)) bounds.push_back(point);
    for (const Vertex& vertex : psi.mesh().vertices())
        if (vertex.place != Vertex::inside && vertex.zone == Vertex::plasma) bounds.push_back(vertex.at);
    std::erase_if(bounds, [&](Xz point) { return is_past_an_x_point(point); });
    edge_psi_ = flux(std::ranges::min(bounds, {}, height));
    std::ranges::stable_sort(problem_.x_points, {}, [&](Xz point) { return std::abs(flux(point) - edge_psi_); });
}

bool FluxSolution::is_past_an_x_point(Xz point) const {
    return std::ranges::any_of(problem_.x_points, [&](Xz saddle) { return dot(point - saddle, saddle - axis()) > 0; });
}

double FluxSolution::level(const Patch& patch, const Sample& sample) const {
    if (!space_->mesh().in_plasma(patch.triangle)) return problem_.edge_level;
    const double psi =
        at_points_[(&patch - space_->volume().patches.on_host().data()) * row_size + (&sample - patch.samples.data())];
    const double fraction = (psi - axis_psi_) / (edge_psi_ - axis_psi_);
    return problem_.edge_level * std::max(fraction, is_past_an_x_point(sample.at) ? 1.0 : 0.0);
}

std::array<double, 2> FluxSolution::source(const Patch& patch, const Sample& sample) const {
    const double at = level(patch, sample);
    if (at == problem_.edge_level && !problem_.fills_the_mesh) return {};
    // The current ends over a thin layer. Else points of the quadrature would hop in and out, and no pass converge.
    constexpr double layer = 4e-3;
    const double inside = problem_.fills_the_mesh ? 1 : std::clamp(0.5 + (problem_.edge_level - at) / layer, 0.0, 1.0);
    const double radius = space_->toroidal().torus ? sample.at.x : 1;
    const double factor = enhancement(at, radius);
    double rest = 0;
    if (problem_.outer_pressure && inside < 1)
        rest +=
            (1 - inside) * factor * slope_of(problem_.outer_pressure, std::max(at, problem_.edge_level + layer / 2));
    if (problem_.spin) rest += pressure(at) * slope_of([&](double near) { return enhancement(near, radius); }, at);
    return {inside > 0 ? inside * (factor * problem_.p_prime(at) + problem_.ff_prime(at) / (radius * radius)) : 0,
            rest * problem_.edge_level / (edge_psi_ - axis_psi_)};
}

void FluxSolution::hold_current() {
    std::array<double, 2> parts{};
    for (const Patch& patch : space_->volume().patches.on_host()) {
        for (const Sample& sample : patch.samples) {
            const auto here = source(patch, sample);
            for (int n = 0; n < 2; ++n)
                parts[n] += sample.weight * (space_->toroidal().torus ? sample.at.x : 1) * here[n];
        }
    }
    space_->sum_over_ranks(parts);
    current_ = problem_.current.value_or(parts[0] + parts[1]);
    scale_ = problem_.current ? (current_ - parts[1]) / parts[0] : 1;
    if (parts[0] == 0 || !std::isfinite(current_ * scale_))
        throw RunError("the profiles of the Grad-Shafranov equation carry no finite current");
}

std::function<double(double)> FluxSolution::integral_of(const std::function<double(double)>& slope) const {
    constexpr int steps = 1024;
    const double step = problem_.edge_level / steps;
    Values sums(steps + 1);
    for (int n = steps - 1; n >= 0; --n) {
        const double mean = (slope(n * step) + 4 * slope((n + 0.5) * step) + slope((n + 1) * step)) / 6;
        sums[n] = sums[n + 1] + scale_ * mean * (axis_psi_ - edge_psi_) / steps;
    }
    return [profile = tokamak::Profile(sums), edge = problem_.edge_level](double at) { return profile(at / edge); };
}

double FluxSolution::pressure(double level) const {
    if (level > problem_.edge_level && problem_.outer_pressure) return problem_.outer_pressure(level);
    return problem_.edge_pressure + pressure_rise_(level);
}

// The temperature is constant on a surface (Maschke and Perrin 1980).
double FluxSolution::enhancement(double level, double radius) const {
    if (!problem_.spin) return 1;
    return std::exp(problem_.spin(level) / (2 * pressure(level)) * (radius * radius - axis().x * axis().x));
}

double FluxSolution::f(double level) const {
    return std::copysign(std::sqrt(problem_.edge_f * problem_.edge_f + 2 * half_f2_rise_(level)), problem_.edge_f);
}

// q = F / (the period of φ) ∮ r dθ / (R |∂ψ/∂r|), round the axis.
double FluxSolution::q(double level) const {
    const HostField psi = field();
    const auto radius = [&](Xz point) { return space_->toroidal().torus ? point.x : 1; };
    const double factor = std::abs(f(level)) * 2 * std::numbers::pi / space_->toroidal().period;
    if (level == 0) return factor / (radius(axis()) * std::sqrt(determinant(psi.at(axis()))));
    constexpr int rays = 128;
    const double stride = psi.mesh().scale(psi.mesh().triangles()[psi.mesh().nearest(axis())][0]) / 4;
    double sum = 0;
    for (int n = 0; n < rays; ++n) {
        const Xz ray{std::cos(2 * std::numbers::pi * n / rays), std::sin(2 * std::numbers::pi * n / rays)};
        const auto is_inside = [&](double distance) {
            const auto triangle = psi.mesh().find(axis() + ray * distance);
            return triangle && psi.mesh().in_plasma(*triangle) &&
                   problem_.edge_level * (psi.in(*triangle, axis() + ray * distance)[0] - axis_psi_) /
                           (edge_psi_ - axis_psi_) <
                       level;
        };
        double distance = 0;
        while (is_inside(distance + stride)) distance += stride;
        for (int halvings = 1; halvings < 24; ++halvings)
            if (is_inside(distance + std::ldexp(stride, -halvings))) distance += std::ldexp(stride, -halvings);
        const Xz point = axis() + ray * distance;
        sum += distance / (radius(point) * std::abs(dot(ray, {psi.at(point)[1], psi.at(point)[2]})));
    }
    return factor * sum / rays;
}

}  // namespace flumen::xmhd
