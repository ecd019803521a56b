// The fixed-boundary Grad-Shafranov equation, R² ∇·(∇ψ/R²) = -R² dp/dψ - F dF/dψ, in the space of the run itself.
#pragma once

#include <functional>
#include <optional>

#include "solvers/xmhd/assembly/space.hpp"

namespace flumen::xmhd {

/// A level is the normalised flux, 0 on the axis and 1 on the last closed surface.
struct FluxProblem {
    std::function<double(double level)> p_prime;
    std::function<double(double level)> ff_prime;
    double edge_level = 1;  // where the plasma ends, and the next two hold
    double edge_pressure = 0;
    double edge_f = 1;
    std::optional<double> current{};  // held, by scaling both slopes

    /// A guess of ψ. Without one, the solution begins from flat profiles.
    std::function<double(Xz)> guess{};
    /// If not, the guess stands on the wall, and an X-point or a limiter bounds the plasma. If so, ψ = 0 there.
    bool fills_the_mesh = true;
    Xz axis{};  // guesses again
    std::vector<Xz> x_points{};
    std::vector<Xz> limiter{};
};

class FluxSolution {
public:
    /// Collective. Throws a RunError if the iteration does not converge.
    FluxSolution(const Space& space, FluxProblem problem);

    const std::vector<double>& psi() const { return psi_; }
    /// At one of this rank's points. It is `edge_level` in private flux, and above that on other open surfaces.
    double level(const Patch& patch, const Sample& sample) const;
    double pressure(double level) const;
    double f(double level) const;
    double q(double level) const;

    Xz axis() const { return problem_.axis; }
    /// The one nearest to the plasma first.
    const std::vector<Xz>& x_points() const { return problem_.x_points; }
    double current() const { return current_; }
    double scale() const { return scale_; }

private:
    HostField field() const { return {space_->mesh(), space_->triangles(), psi_.data()}; }
    void find_axis_and_edge();
    bool is_past_an_x_point(Xz point) const;
    /// J·∇φ, before scaling.
    double source(const Patch& patch, const Sample& sample) const;
    void hold_current();
    /// ∫ slope dψ, from the edge.
    std::function<double(double)> integral_of(const std::function<double(double)>& slope) const;

    const Space* space_;
    FluxProblem problem_;
    std::vector<double> psi_;
    std::vector<double> at_points_;
    double axis_psi_ = 0;
    double edge_psi_ = 0;
    double scale_ = 1;
    double current_ = 0;
    std::function<double(double)> pressure_rise_;
    std::function<double(double)> half_f2_rise_;
};

}  // namespace flumen::xmhd
