// A step of the ideal flow: global, local, or none at all for a frozen gas.
#pragma once

#include <memory>

#include "solvers/amr/hydro/local_steps.hpp"
#include "solvers/amr/hydro/scheme.hpp"

namespace flumen::amr {

/// A signal rate is the largest Σ (|v| + c)/Δx of any cell, times the share of the step that its level takes at once.
class Dynamics {
public:
    Dynamics(config::Case& settings, const Geometry& geometry, const GasModel& model, const GasHalos& halos,
             Ledger& ledger);

    /// Copies of the state that it needs.
    int copies() const { return is_local_ ? 3 : (scheme_ ? scheme_->copies() : 2); }
    bool is_frozen() const { return !scheme_; }
    double cfl() const { return cfl_; }
    /// Whether a step leaves the state from before it, with its halos, in `states[1]`.
    bool keeps_last_state() const { return !is_frozen() && !is_local_; }
    bool can_watch() const { return keeps_last_state() && stage_->can_watch(); }
    void watch_once(const Watch& watch) {
        if (stage_) stage_->watch_once(watch);
    }

    /// Collective. Advances `states[0]`, whose signal rate is `rate`, and returns the new one.
    double advance(Mesh& mesh, std::span<exec::FieldSet> states, double rate, double time, double dt);
    /// For local steps only.
    void kick_substeps(Kick kick) { local_.kick = std::move(kick); }
    /// Local steps of this job that had to be taken again as global ones.
    double redone_steps() const { return redone_steps_; }

    static std::vector<config::Key> keys();

private:
    std::unique_ptr<Stage> stage_;
    std::unique_ptr<Scheme> scheme_;
    LocalSteps local_;
    Ledger& ledger_;
    bool is_local_;
    double cfl_ = 1;
    double redone_steps_ = 0;
};

}  // namespace flumen::amr
