// One box of fluid, and its step. A case has one, and a second if a precursor feeds it.
#pragma once

#include "solvers/les/forcing/body.hpp"
#include "solvers/les/heat/temperature.hpp"
#include "solvers/les/initial/inherited.hpp"
#include "solvers/les/momentum/advection.hpp"
#include "solvers/les/momentum/momentum.hpp"
#include "solvers/les/momentum/projection.hpp"
#include "solvers/les/momentum/stresses.hpp"
#include "solvers/les/subgrid/model.hpp"
#include "solvers/les/time_step.hpp"

namespace flumen::les {

class ColdStart;

/// What acts on a domain from outside it.
struct Drivers {
    std::function<PlaneForcing(const Step&)> forcing;
    std::function<void(const Step&)> add_forces{};  // to the tendencies, in each stage
    std::function<void(const Step&)> blend{};       // after the last projection
};

/// From `allocate` on, calls are collective.
class Domain {
public:
    Domain(config::Case& settings, Role role);

    double memory(Range slab, int ranks) const;
    /// `more` starts whatever else works on this flow.
    void allocate(const comm::Communicator& ranks, const std::function<void()>& more = {});

    /// The fields come from one of these two or from a file, and then `settle` makes them whole.
    void fill(const ColdStart& start);
    void inherit(const io::CheckpointReader& checkpoint, const ColdStart& start);
    /// Whether they must be projected.
    bool needs_projection = false;
    void settle(double time);

    void load(const io::CheckpointReader& checkpoint);
    void save(io::CheckpointWriter& checkpoint) const;

    /// Advection needs no time step and finds the fastest flow, so the step begins here.
    double longest_step(double forcing_rate);
    void advance(const Step& step, const Drivers& drivers);

    Flow flow;
    TimeStep time_step;
    Walls walls;
    Solid solid;
    BodyForcing body;
    std::unique_ptr<SubgridModel> subgrid;

private:
    void take_stage(const Step& stage, const Drivers& drivers);
    void apply_walls(double time) const;

    Advection advection_;
    Stresses stresses_;
    Momentum momentum_;
    Projection projection_;
    std::optional<Temperature> temperature_;
    std::optional<comm::Communicator> ranks_;
    exec::Array<double> length_squared_;
    bool has_advected_ = false;
};

}  // namespace flumen::les
