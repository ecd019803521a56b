// The immersed boundary (Chester, Meneveau and Parlange 2007): the flow is stopped in the solids, and beside them the
// stress is that of the log law. Only the planes that they reach pay for it.
#pragma once

#include "solvers/les/solid/points.hpp"

namespace flumen::les {

/// Calls are collective, and do nothing in a case with no solid.
class Solid {
public:
    /// Sets `flow.solids`.
    Solid(config::Case& settings, Flow& flow);
    static std::vector<config::Key> keys();

    bool exists() const { return shape_.has_value(); }
    /// A DNS resolves the stress itself.
    bool has_stresses() const { return exists() && flow_.has_eddy_viscosity; }

    void start(const comm::Communicator& ranks);
    void save(std::map<std::string, double>& numbers) const;
    /// Refuses a shape that is not the stored run's, as a file that is not kept with the run may give.
    void load(const std::map<std::string, double>& numbers) const;
    /// Stops a new flow, with no force to show for it.
    void settle();
    void stop_flow(const Step& stage);
    /// Stopping the flow leaves a divergence, with which u × ω does not quite conserve momentum.
    void book_advection(const Step& stage) const;

    /// Where the stresses of its planes are to be left, at the sites.
    Vec<Sites, 6> stress_sites() const;
    /// Puts those right, and transforms them.
    void correct_stresses();
    /// Renews `flow.solids.smooth`.
    void smooth_velocity();

private:
    Flow& flow_;
    std::string place_;
    std::optional<Shape> shape_;
    std::int64_t cells_ = 0;
    std::array<SolidPoints, 2> points_;  // the centres, and the faces
    std::array<Field, 3> velocity_;      // at the sites, as the last stage left it
    std::array<Field, 6> stress_;
    exec::Array<double> extrapolated_;
    const Sweep* stop_ = nullptr;
    const Sweep* push_stresses_ = nullptr;
    const Sweep* push_velocity_ = nullptr;
};

}  // namespace flumen::les
