#include "solvers/amr/hydro/stage.hpp"

#include <utility>

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "solvers/amr/hydro/dual_energy.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/hydro/scalars.hpp"
#include "solvers/amr/mesh/reflux.hpp"

namespace flumen::amr {
namespace {

void reflux_gas(Mesh& mesh, const UpdateJob& job, const GasView& gas, const int* only_where) {
    const exec::Phase phase("reflux");
    mesh.jumps().exchange(job.registers);
    const MeshView view = job.mesh;
    double* rates = job.rates;
    reflux("hydro.reflux", {view, job.registers, gas.fields, 0, (1 - job.blend) * job.dt, only_where},
           [=] FLUMEN_DEVICE(int leaf, int cell) {
               const Real3 inverse_spacing = view.geometry.inverse_spacing(view.leaves[leaf].key.level);
               exec::atomic_max(rates + leaf,
                                rate_after(gas.conserved(cell), gas.gas, inverse_spacing, gas.dual_energy));
           });
}

}  // namespace

std::vector<config::Key> Stage::keys() {
    using config::Type;
    return {
        {.path = "hydro.riemann",
         .type = Type::choice,
         .help = "Riemann solver; hll smears contacts.",
         .fallback = "\"hllc\"",
         .choices = {"hllc", "hll"}},
        {.path = "hydro.limiter",
         .type = Type::choice,
         .help = "Slope limiter: monotonised central, or the more diffusive minmod.",
         .fallback = "\"mc\"",
         .choices = {"mc", "minmod"}},
        {.path = "hydro.first_order",
         .type = Type::field,
         .help = "Where this is not zero, cells get the first-order HLL fluxes that otherwise only cells that lose "
                 "positivity get.",
         .variables = local_variable_names()},
    };
}

Stage::Stage(const config::Section& hydro, const GasModel& model, const GasHalos& halos, Ledger& ledger)
    : model_(model),
      halos_(halos),
      ledger_(ledger),
      riemann_(hydro.text("riemann") == "hll" ? Riemann::hll : Riemann::hllc),
      limiter_(hydro.text("limiter") == "minmod" ? minmod_limiter : monotonised_central_limiter) {
    if (hydro.has("first_order")) retries_.force_where(hydro.field("first_order"));
}

double Stage::run(Mesh& mesh, const StageStep& step) {
    const exec::Phase phase("hydro");
    UpdateJob job = make_job(mesh, step);
    const Attempt attempt{model_.view(step.in), model_.view(step.out), rates_.data(), step.time};
    {
        const exec::Phase waiting("halos");
        mesh.fill_halos(step.in, {.rules = halos_, .time = step.time, .work = [&](Blocks ready) {
                                      const exec::Phase working("hydro");
                                      job.blocks = ready;
                                      update_gas("hydro.update", job);
                                  }});
    }
    if (mesh.total_blocks() > mesh.geometry().root_count()) reflux_gas(mesh, job, attempt.after, nullptr);

    double rate = largest_rate(mesh);
    if (rate == exec::infinity || retries_.are_forced()) {
        redo_failed_cells(mesh, job, attempt);
        rate = largest_rate(mesh);
    }
    if (step.in.count() > field::gas_count) {
        const exec::Phase carrying("scalars");
        const auto start = (step.start != nullptr ? *step.start : step.in).view();
        advect_scalars(
            mesh,
            {step.in.view(), start, step.out.view(), job.mass_fluxes, limiter_, job.dt, job.predictor_dt, job.blend},
            registers_);
    }
    if (rate < exec::infinity && !model_.dual_energy) return rate;
    if (rate == exec::infinity) apply_floors(mesh, attempt, step.share_of_result, ledger_);
    if (model_.dual_energy) reconcile_entropy(mesh, attempt);
    return largest_rate(mesh);
}

UpdateJob Stage::make_job(Mesh& mesh, const StageStep& step) {
    const Geometry& geometry = mesh.geometry();
    const auto leaves = static_cast<std::size_t>(mesh.blocks().count);
    mesh.fit(step.out);
    rates_.assign_bytes(leaves, 0);

    UpdateJob job{};
    job.mesh = mesh.view();
    for (int n = 0; n < field::gas_count; ++n) {
        job.in[n] = &step.in.view()(n, 0);
        job.out[n] = &step.out.view()(n, 0);
        if (step.start != nullptr) job.start[n] = &step.start->view()(n, 0);
    }
    if (model_.dual_energy) job.entropy = &step.in.view()(field::entropy, 0);
    job.gas = model_.gas;
    job.riemann = riemann_;
    job.limiter = limiter_;
    job.dt = step.dt;
    job.predictor_dt = step.predicts ? step.dt : 0;
    job.blend = step.blend;
    job.registers = mesh.jumps().registers(registers_, field::gas_count);
    job.mass_fluxes = {nullptr, geometry.block(), geometry.dimensions};
    if (step.in.count() > field::gas_count) {
        mass_fluxes_.resize(leaves * geometry.dimensions * job.mass_fluxes.per_axis());
        job.mass_fluxes.values = mass_fluxes_.data();
    }
    job.rates = rates_.data();
    job.watch = std::exchange(watch_, {});
    return job;
}

/// First-order faces change the neighbours too, which may then fail in turn.
void Stage::redo_failed_cells(Mesh& mesh, UpdateJob job, const Attempt& attempt) {
    const exec::Phase phase("retries");
    job.watch = {};
    for (bool first = true;; first = false) {
        const double flagged = retries_.flag(mesh, attempt, first);
        if (flagged == 0) return;
        ledger_.retried_cells += flagged;
        job.blocks = retries_.select(mesh, job.rates);
        job.first_order = retries_.flags();
        update_gas("hydro.retry", job);
        reflux_gas(mesh, job, attempt.after, retries_.is_selected());
    }
}

double Stage::largest_rate(const Mesh& mesh) const { return mesh.ranks().max(exec::largest(rates_)); }

}  // namespace flumen::amr
