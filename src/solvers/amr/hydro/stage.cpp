#include "solvers/amr/hydro/stage.hpp"

#include <utility>

#include "exec/timers.hpp"
#include "solvers/amr/hydro/dual_energy.hpp"
#include "solvers/amr/hydro/kernels/march_job.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/hydro/reconstruction.hpp"
#include "solvers/amr/hydro/scalars.hpp"
#include "solvers/amr/mesh/reflux.hpp"
#include "solvers/amr/mhd/half_step.hpp"

namespace flumen::amr {

void update_flow(const char* name, const MarchJob& job, const Watch& watch) {
    if (job.mesh.geometry.is_shell) return march_in_shell(name, job);
    if (job.in.magnetism == Magnetism::faces) return march_with_faces(name, job);
    if (job.in.magnetism == Magnetism::cleaned) return march_with_cleaning(name, job);
    if (job.in.strata.exist()) return march_stratified(name, job);
    UpdateJob plain{};
    static_cast<FluxJob&>(plain) = job;
    for (int n = 0; n < field::gas_count; ++n) {
        plain.in[n] = &job.in.fields(n, 0);
        plain.start[n] = &job.start(n, 0);
        plain.out[n] = &job.out(n, 0);
    }
    if (job.in.dual_energy) plain.entropy = &job.in.fields(job.in.flow_count, 0);
    plain.gas = job.in.gas;
    plain.watch = watch;
    update_gas(name, plain);
}

void reflux_flow(Mesh& mesh, const MarchJob& job, const GasView& after, const int* only_where) {
    if (!mesh.has_jumps()) return;
    const exec::Phase phase("reflux");
    mesh.jumps().exchange(job.registers);
    const MeshView view = job.mesh;
    const GasView gas = after;
    double* rates = job.rates;
    const double dt = (1 - job.blend) * job.dt;
    const auto judge = [=] FLUMEN_DEVICE(int leaf, int cell) {
        exec::atomic_max(rates + leaf,
                         gas.rate_after(cell, view.geometry.inverse_spacing(view.leaves[leaf].key.level)));
    };
    const auto settle = [=] FLUMEN_DEVICE(int leaf, const Int3& at, int cell, double mass) {
        const BlockKey& key = view.leaves[leaf].key;
        if (gas.strata.exist())
            gas.fields(field::energy, cell) -= mass * gas.strata.at(view.geometry, key, at).potential;
        exec::atomic_max(rates + leaf, gas.rate_after(cell, inverse_lengths(view.geometry, key, at)));
    };
    const RefluxJob fluxes{view, job.registers, gas.fields, 0, dt, only_where};
    view.geometry.is_shell ? reflux<true>("hydro.reflux", fluxes, settle) : reflux("hydro.reflux", fluxes, settle);
    const EdgeJob edges{job.skins, {gas.fields, field::magnetic, view.geometry.dimensions}, -dt, only_where};
    match_edges("hydro.edges", mesh, edges, judge);
    match_half_step(mesh, edges, job.in, judge);
}

std::vector<config::Key> Stage::keys() {
    using config::Type;
    return {
        {.path = "hydro.riemann",
         .type = Type::choice,
         .help = "Riemann solver; hll smears contacts. Default: hllc, or hlld with a magnetic field.",
         .choices = {"hllc", "hlld", "hll"}},
        {.path = "mhd.damping",
         .help = "glm: the cleaning potential decays at this times the cleaning speed over the finest cell size.",
         .fallback = "0.3",
         .range = {0, 2}},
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

Stage::Stage(config::Case& settings, const GasModel& model, const GasHalos& halos, Ledger& ledger)
    : model_(model), halos_(halos), ledger_(ledger) {
    const auto hydro = settings.table("hydro");
    hydro.set_default("riemann", model.has_field() ? "\"hlld\"" : "\"hllc\"");
    if (model.has_field() && hydro.text("riemann") == "hllc")
        hydro.refuse("riemann", "cannot be hllc with a magnetic field; take hlld");
    riemann_ = hydro.text("riemann") == "hll" ? Riemann::hll : Riemann::hllc;
    limiter_ = hydro.text("limiter") == "minmod" ? minmod_limiter : monotonised_central_limiter;
    if (model.magnetism == Magnetism::cleaned) damping_ = settings.table("mhd").number("damping");
    if (hydro.has("first_order")) retries_.force_where(hydro.field("first_order"));
}

double Stage::run(Mesh& mesh, const StageStep& step) {
    const exec::Phase phase("hydro");
    MarchJob job = make_job(mesh, step);
    const Watch watch = std::exchange(watch_, {});
    const Attempt attempt{model_.view(step.in), model_.view(step.out), rates_.data(), step.time};
    {
        const exec::Phase waiting("halos");
        mesh.fill_halos(step.in, {.rules = halos_, .time = step.time, .work = [&](Blocks ready) {
                                      const exec::Phase working("hydro");
                                      job.blocks = ready;
                                      update_flow("hydro.update", job, watch);
                                  }});
    }
    reflux_flow(mesh, job, attempt.after, nullptr);

    double rate = largest_of_leaves(mesh, rates_);
    if (rate == exec::infinity || retries_.are_forced()) {
        redo_failed_cells(mesh, job, attempt);
        rate = largest_of_leaves(mesh, rates_);
    }
    if (step.in.count() > model_.flow_count()) {
        const exec::Phase carrying("scalars");
        const ScalarJob scalars = scalar_job(mesh, job, registers_, nullptr);
        advect_scalars(mesh, scalars);
        reflux_scalars(mesh, scalars);
    }
    if (rate < exec::infinity && !model_.dual_energy) return rate;
    if (rate == exec::infinity) apply_floors(mesh, attempt, step.share_of_result, ledger_);
    if (model_.dual_energy) reconcile_entropy(mesh, attempt);
    return largest_of_leaves(mesh, rates_);
}

void Stage::set_cleaning(const Mesh& mesh, double rate) {
    if (model_.magnetism != Magnetism::cleaned) return;
    // In a shell the smallest cells are the innermost, at one end of the colatitude.
    const Geometry& geometry = mesh.geometry();
    const BlockKey corner{{}, mesh.finest_level()};
    const int last = (geometry.roots[1] << (geometry.block_shift + corner.level)) - 1;
    Real3 inverse_spacing = inverse_lengths(geometry, corner, {});
    inverse_spacing[2] = larger(inverse_spacing[2], inverse_lengths(geometry, corner, {0, last, 0})[2]);
    const double finest_rate = rate / mesh.geometry().step_share(mesh.finest_level());
    cleaning_speed_ = finest_rate / (inverse_spacing[0] + inverse_spacing[1] + inverse_spacing[2]);
    cleaning_rate_ = damping_ * finest_rate / model_.dimensions;
}

MarchJob Stage::make_job(Mesh& mesh, const StageStep& step) {
    const Geometry& geometry = mesh.geometry();
    const auto leaves = static_cast<std::size_t>(mesh.blocks().count);
    mesh.fit(step.out);
    rates_.assign_bytes(leaves, 0);

    MarchJob job{};
    job.mesh = mesh.view();
    job.in = model_.view(step.in);
    job.start = (step.start != nullptr ? *step.start : step.in).view();
    job.out = step.out.view();
    if (model_.magnetism == Magnetism::faces) job.skins = make_skins(mesh, skins_);
    job.cleaning_speed = cleaning_speed_;
    job.cleaning_rate = cleaning_rate_;
    job.riemann = riemann_;
    job.limiter = limiter_;
    job.dt = step.dt;
    job.predictor_dt = step.predicts ? step.dt : 0;
    job.blend = step.blend;
    job.registers = mesh.jumps().registers(registers_, refluxed_fields(model_.magnetism, geometry.dimensions));
    job.mass_fluxes = {nullptr, geometry.block(), geometry.dimensions};
    if (step.in.count() > model_.flow_count()) {
        mass_fluxes_.resize(leaves * geometry.dimensions * job.mass_fluxes.per_axis());
        job.mass_fluxes.values = mass_fluxes_.data();
    }
    job.rates = rates_.data();
    return job;
}

/// First-order faces change the neighbours too, which may then fail in turn.
void Stage::redo_failed_cells(Mesh& mesh, MarchJob job, const Attempt& attempt) {
    const exec::Phase phase("retries");
    for (bool first = true;; first = false) {
        const double flagged = retries_.flag(mesh, attempt, first);
        if (flagged == 0) return;
        ledger_.retried_cells += flagged;
        job.blocks = retries_.select(mesh, job.rates);
        job.first_order = retries_.flags();
        update_flow("hydro.retry", job, {});
        reflux_flow(mesh, job, attempt.after, retries_.is_selected());
    }
}

}  // namespace flumen::amr
