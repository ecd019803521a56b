// LESGO's restart files: grid.out, total_time.dat, and vel.out and scal.out for each of its ranks.
#pragma once

#include "run/solver.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/lesgo/planes.hpp"

namespace flumen::les {

std::vector<config::Key> lesgo_restart_keys();

class LesgoRestart {
public:
    /// Refuses files that are cut, or of another grid.
    LesgoRestart(const config::Section& initial, const Flow& flow);

    /// Writes this rank's planes of each field that the flow has. Returns whether the files hold Lagrangian averages.
    bool fill(const Flow& flow) const;
    /// The stability of the surface, which the start of a run has reset.
    void fill_surface(const Flow& flow) const;
    /// Zero if the files do not say.
    double last_dt() const { return last_dt_; }
    bool has_temperature() const { return !scalar_.empty(); }

private:
    int cells_ = 0;  // along z, in a piece
    std::vector<LesgoRecord> velocity_, scalar_;
    double last_dt_ = 0;
};

/// For an [[output]] of that format. `last_step` gives Δt and the CFL number.
run::SnapshotStager write_lesgo_restarts(const config::Section& output, const Flow& flow,
                                         const std::function<std::array<double, 2>()>& last_step);

}  // namespace flumen::les
