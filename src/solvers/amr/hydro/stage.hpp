// One evaluation of the fluxes over the whole mesh, with all that must follow it.
#pragma once

#include "solvers/amr/hydro/halos.hpp"
#include "solvers/amr/hydro/kernels/update.hpp"
#include "solvers/amr/hydro/positivity.hpp"

namespace flumen::amr {

/// out = blend start + (1 - blend) (in - dt div F(in))
struct StageStep {
    const exec::FieldSet& in;  // gets its halos
    exec::FieldSet& out;
    double time;  // of `in`
    double dt;
    bool predicts = false;  // take the fluxes half a step later, by Hancock's predictor
    const exec::FieldSet* start = nullptr;
    double blend = 0;
    double share_of_result = 1;  // with which `out` enters the step's final state
};

struct MarchJob;

class Stage {
public:
    Stage(config::Case& settings, const GasModel& model, const GasHalos& halos, Ledger& ledger);

    /// Collective. Returns the largest signal rate of `out`.
    double run(Mesh& mesh, const StageStep& step);

    /// Collective. Before a step of a gas with that signal rate: sets the fastest cleaning speed that it allows.
    void set_cleaning(const Mesh& mesh, double rate);

    bool can_watch() const { return model_.is_plain(); }
    /// The next run also applies this criterion to its input.
    void watch_once(const Watch& watch) { watch_ = watch; }

    /// For those who run the parts of a stage themselves. Clears the rates of the leaves.
    MarchJob make_job(Mesh& mesh, const StageStep& step);
    const exec::Array<double>& rates() const { return rates_; }

    static std::vector<config::Key> keys();

private:
    void redo_failed_cells(Mesh& mesh, MarchJob job, const Attempt& attempt);

    const GasModel& model_;
    const GasHalos& halos_;
    Ledger& ledger_;
    Riemann riemann_;
    double limiter_;
    double damping_ = 0;
    double cleaning_speed_ = 0;
    double cleaning_rate_ = 0;  // at which ψ decays
    Watch watch_{};
    Retries retries_;
    exec::Array<double> rates_;
    exec::Array<double> registers_;
    exec::Array<double> skins_;
    exec::Array<double> mass_fluxes_;
};

}  // namespace flumen::amr
