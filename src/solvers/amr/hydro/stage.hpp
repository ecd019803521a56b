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

class Stage {
public:
    Stage(const config::Section& hydro, const GasModel& model, const GasHalos& halos, Ledger& ledger);

    /// Collective. Returns the largest signal rate of `out`.
    double run(Mesh& mesh, const StageStep& step);

    /// The next run also applies this criterion to its input.
    void watch_once(const Watch& watch) { watch_ = watch; }

    static std::vector<config::Key> keys();

private:
    UpdateJob make_job(Mesh& mesh, const StageStep& step);
    void redo_failed_cells(Mesh& mesh, UpdateJob job, const Attempt& attempt);
    double largest_rate(const Mesh& mesh) const;

    const GasModel& model_;
    const GasHalos& halos_;
    Ledger& ledger_;
    Riemann riemann_;
    double limiter_;
    Watch watch_{};
    Retries retries_;
    exec::Array<double> rates_;
    exec::Array<double> registers_;
    exec::Array<double> mass_fluxes_;
};

}  // namespace flumen::amr
