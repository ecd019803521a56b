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

/// By Newton's method, in steps no longer than a triangle.
std::optional<Xz> critical_point(const HostField& field, Xz point) {
    for (int pass = 0; pass < 60 && field.mesh().find(point); ++pass) {
        const Jet u = field.at(point);
        const Xz step = Xz{u[5] * u[1] - u[4] * u[2], u[3] * u[2] - u[4] * u[1]} * (1 / determinant(u));
        const double longest = field.mesh().scale(field.mesh().triangles()[field.mesh().nearest(point)][0]);
        if (!std::isfinite(step.length())) break;
        point = point - step * std::min(1.0, longest / step.length());
        if (step.length() < 1e-8 * longest) return point;
    }
    return std::nullopt;
}

}  // namespace

FluxSolution::FluxSolution(const Space& space, FluxProblem problem) : space_(&space), problem_(std::move(problem)) {
    const Constraints wall{.value = 1};
    ScalarProblem operation(space, "grad_shafranov", wall);
    if (problem_.guess) {
        psi_ = ScalarProblem(space, "projection", problem_.fills_the_mesh ? wall : Constraints{})
                   .solve([&](const Patch&, const Sample& sample) { return problem_.guess(sample.at); });
    } else {
        const double flat = problem_.current.value_or(problem_.p_prime(0.5) + problem_.ff_prime(0.5));
        psi_ = operation.solve([&](const Patch&, const Sample&) { return flat; });
        int highest = 0;
        for (int vertex = 0; vertex < space.node_count(); ++vertex)
            if (std::abs(psi_[vertex * vertex_dofs]) > std::abs(psi_[highest * vertex_dofs])) highest = vertex;
        problem_.axis = space.mesh().vertices()[highest].at;
    }

    Mixer mixer;
    for (int pass = 1;; ++pass) {
        find_axis_and_edge();
        at_points_ = operation.at_points(psi_);
        hold_current();
        const Values image = operation.solve(
            [&](const Patch& patch, const Sample& sample) { return scale_ * source(patch, sample); }, psi_);
        Values change = image;
        add_scaled(change, -1, psi_);
        const double error = std::sqrt(inner(change, change) / space.node_count()) / std::abs(edge_psi_ - axis_psi_);
        // Where a current ends abruptly, points of the quadrature hop in and out of the plasma.
        if (error < (pass < 40 ? 1e-11 : 1e-5)) break;
        if (pass == 100)
            throw RunError("the Grad-Shafranov equation did not converge: psi still changes by {:.2g} a pass", error);
        psi_ = mixer.next(image, change);
    }
    pressure_rise_ = integral_of(problem_.p_prime);
    half_f2_rise_ = integral_of(problem_.ff_prime);
    for (int n = 0; n <= 100; ++n)
        if (std::isnan(f(n / 100.0)))
            throw RunError("the Grad-Shafranov solution has F^2 < 0 at psi_n = {}: F at the edge is too small",
                           n / 100.0);
}

void FluxSolution::find_axis_and_edge() {
    const HostField psi = field();
    const auto axis = critical_point(psi, problem_.axis);
    if (!axis || !(determinant(psi.at(*axis)) > 0))
        throw RunError("the Grad-Shafranov equation did not converge: there is no magnetic axis near {}",
                       to_string(problem_.axis));
    problem_.axis = *axis;
    axis_psi_ = psi.at(*axis)[0];
    if (problem_.fills_the_mesh) return;

    const double outward = psi.at(*axis)[3];
    const auto height = [&](Xz point) { return (psi.at(point)[0] - axis_psi_) * outward; };
    std::vector<Xz> saddles;
    for (const Xz guess : problem_.x_points)
        if (const auto point = critical_point(psi, guess); point && determinant(psi.at(*point)) < 0)
            saddles.push_back(*point);
    problem_.x_points = saddles;
    std::vector<Xz> bounds = saddles;
    for (const Xz point : problem_.limiter)
        if (psi.mesh().find(point)) bounds.push_back(point);
    for (const Vertex& vertex : psi.mesh().vertices())
        if (vertex.place != Vertex::inside) bounds.push_back(vertex.at);
    std::erase_if(bounds, [&](Xz point) { return is_past_an_x_point(point); });
    edge_psi_ = psi.at(std::ranges::min(bounds, {}, height))[0];
    std::ranges::stable_sort(problem_.x_points, {}, [&](Xz point) { return std::abs(psi.at(point)[0] - edge_psi_); });
}

bool FluxSolution::is_past_an_x_point(Xz point) const {
    return std::ranges::any_of(problem_.x_points, [&](Xz saddle) { return dot(point - saddle, saddle - axis()) > 0; });
}

double FluxSolution::level(const Patch& patch, const Sample& sample) const {
    const double psi =
        at_points_[(&patch - space_->volume().patches.on_host().data()) * row_size + (&sample - patch.samples.data())];
    const double fraction = (psi - axis_psi_) / (edge_psi_ - axis_psi_);
    return problem_.edge_level * std::max(fraction, is_past_an_x_point(sample.at) ? 1.0 : 0.0);
}

double FluxSolution::source(const Patch& patch, const Sample& sample) const {
    const double at = level(patch, sample);
    if (at >= problem_.edge_level && !problem_.fills_the_mesh) return 0;
    const double radius = space_->toroidal().torus ? sample.at.x : 1;
    return problem_.p_prime(at) + problem_.ff_prime(at) / (radius * radius);
}

void FluxSolution::hold_current() {
    double current = 0;
    for (const Patch& patch : space_->volume().patches.on_host())
        for (const Sample& sample : patch.samples)
            current += sample.weight * (space_->toroidal().torus ? sample.at.x : 1) * source(patch, sample);
    space_->sum_over_ranks({&current, 1});
    current_ = problem_.current.value_or(current);
    scale_ = current_ / current;
    if (!std::isfinite(scale_)) throw RunError("the profiles of the Grad-Shafranov equation carry no finite current");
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

double FluxSolution::pressure(double level) const { return problem_.edge_pressure + pressure_rise_(level); }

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
            return triangle && problem_.edge_level * (psi.in(*triangle, axis() + ray * distance)[0] - axis_psi_) /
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
