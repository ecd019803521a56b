// The Grad-Shafranov equation, R² ∇·(∇ψ/R²) = -R² dp/dψ - F dF/dψ, in the space of the run itself.
#pragma once

#include <functional>
#include <optional>

#include "solvers/xmhd/equilibrium/free_boundary.hpp"

namespace flumen::xmhd {

/// Of a field in the plasma: an extremum if `kind` is 1, and a saddle if it is -1. By Newton's method from `point`.
std::optional<Xz> critical_point(const HostField& field, Xz point, int kind);
/// The vertices from which that promises one close by.
std::vector<Xz> near_critical_points(const HostField& field, int kind);

/// A level is the normalised flux, 0 on the axis and 1 on the last closed surface.
struct FluxProblem {
    std::function<double(double level)> p_prime;
    std::function<double(double level)> ff_prime;
    double edge_level = 1;  // where the plasma ends, and the next two hold
    double edge_pressure = 0;
    double edge_f = 1;
    std::optional<double> current{};                       // held, by scaling both slopes
    std::function<double(double level)> outer_pressure{};  // on open surfaces, if it varies there
    std::function<double(double level)> spin{};            // n ω², if the centrifugal force counts
    const Rings* coils = nullptr;                          // they make the boundary free

    /// A guess of ψ. Without one, the solution begins from flat profiles.
    std::function<double(Xz)> guess{};
    /// If not, the guess stands on the wall, and an X-point or a limiter bounds the plasma. If so, ψ = 0 there.
    bool fills_the_mesh = true;
    Xz axis{};  // guesses again
    std::vector<Xz> x_points{};
    bool seeks_x_points = false;
    std::vector<Xz> limiter{};
};

class FluxSolution {
public:
    /// Collective. Throws a RunError if the iteration does not converge.
    FluxSolution(const Space& space, FluxProblem problem);

    /// Without that of the coils.
    const std::vector<double>& psi() const { return own_; }
    /// At one of this rank's points. It is `edge_level` in private flux, and above that on other open surfaces.
    double level(const Patch& patch, const Sample& sample) const;
    double pressure(double level) const;
    /// The centrifugal force multiplies the pressure and the density by this.
    double enhancement(double level, double radius) const;
    double f(double level) const;
    double q(double level) const;

    Xz axis() const { return problem_.axis; }
    /// The one nearest to the plasma first.
    const std::vector<Xz>& x_points() const { return problem_.x_points; }
    double current() const { return current_; }
    double scale() const { return scale_; }
    std::array<double, 2> feedback() const { return free_ ? free_->feedback() : std::array{0.0, 0.0}; }

private:
    HostField field() const { return {space_->mesh(), space_->triangles(), psi_.data()}; }
    void find_axis_and_edge();
    bool is_past_an_x_point(Xz point) const;
    /// J·∇φ: the part that is to be scaled, and the rest.
    std::array<double, 2> source(const Patch& patch, const Sample& sample) const;
    void begin(ScalarProblem& operation);
    void integrate_profiles();
    void hold_current();
    /// ∫ slope dψ, from the edge.
    std::function<double(double)> integral_of(const std::function<double(double)>& slope) const;

    const Space* space_;
    FluxProblem problem_;
    std::optional<FreeBoundary> free_;
    std::vector<double> own_;
    std::vector<double> psi_;  // in the plasma, with that of the coils
    std::vector<double> at_points_;
    double axis_psi_ = 0;
    double edge_psi_ = 0;
    double scale_ = 1;
    double current_ = 0;
    std::function<double(double)> pressure_rise_;
    std::function<double(double)> half_f2_rise_;
};

}  // namespace flumen::xmhd
