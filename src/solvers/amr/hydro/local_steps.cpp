#include "solvers/amr/hydro/local_steps.hpp"

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "solvers/amr/hydro/dual_energy.hpp"
#include "solvers/amr/hydro/kernels/march_job.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/hydro/scalars.hpp"

namespace flumen::amr {
namespace {

/// Sets `to` to `from`, or moves it halfway there.
void take_over(const MeshView& mesh, Blocks blocks, exec::FieldView from, exec::FieldView to, bool halfway) {
    exec::for_each_tile("local.take_over", blocks.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int first = mesh.leaves[blocks.leaf(team.tile)].slot * mesh.geometry.block_cells();
        for (int n = 0; n < from.count; ++n) {
            const double* source = &from(n, first);
            double* target = &to(n, first);
            if (halfway)
                team.for_each(mesh.geometry.block_cells(), [&](int i) { target[i] = 0.5 * (target[i] + source[i]); });
            else
                team.for_each(mesh.geometry.block_cells(), [&](int i) { target[i] = source[i]; });
        }
    });
}

/// Of `count` rows, those whose leaf is in `mask` are kept, or averaged with what was kept. Row n belongs to the leaf
/// `faces[n] / face_count`, or to leaf n.
void keep_or_average(double* rows, int count, int width, const int* faces, const int* mask,
                     exec::Array<double>& storage, bool keeps) {
    storage.resize(static_cast<std::size_t>(count) * width);
    double* kept = storage.data();
    exec::for_each_tile("local.average", width > 0 ? count : 0, [=] FLUMEN_DEVICE(const exec::Team& team) {
        if (mask[faces != nullptr ? faces[team.tile] / face_count : team.tile] == 0) return;
        const std::int64_t first = std::int64_t{team.tile} * width;
        team.for_each(width, [&](int i) {
            if (keeps)
                kept[first + i] = rows[first + i];
            else
                rows[first + i] = 0.5 * (rows[first + i] + kept[first + i]);
        });
    });
}

/// Before the skins are averaged: the second half starts from what the first has changed, and each is half as long.
void weigh_half_step(const Skins& skins, int count, const int* mask, bool is_first_half) {
    exec::for_each_tile("local.half_step", count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        if (mask[team.tile] == 0) return;
        const std::int64_t first = std::int64_t{team.tile} * skins.per_leaf();
        double* half_step = skins.half_step().values + first;
        team.for_each(skins.per_leaf() / 2, [&](int i) {
            half_step[i] = 0.5 * (half_step[i] + (is_first_half ? skins.values[first + i] : 0));
        });
    });
}

void mark_tiers(const MeshView& mesh, int count, int last_tier, int* tiers, int* masks) {
    exec::for_each("local.tiers", count, [=] FLUMEN_DEVICE(int leaf) {
        const int own = tiers[leaf] = mesh.geometry.tier(mesh.leaves[leaf].key.level);
        for (int tier = 0; tier <= last_tier; ++tier) {
            masks[2 * tier * count + leaf] = static_cast<int>(own == tier);
            masks[(2 * tier + 1) * count + leaf] = static_cast<int>(own == tier || own == tier - 1);
        }
    });
}

}  // namespace

void LocalSteps::sort_leaves(const Mesh& mesh) {
    last_tier_ = mesh.geometry().tier(mesh.finest_level());
    tiers_.resize(static_cast<std::size_t>(mesh.blocks().count));
    masks_.resize(2 * tiers_.size() * (last_tier_ + 1));
    mark_tiers(mesh.view(), tiers_.count(), last_tier_, tiers_.data(), masks_.data());
    exec::group_by_key(tiers_, last_tier_ + 1, by_tier_, tier_starts_);
}

double LocalSteps::advance(Stage& stage, Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt) {
    const exec::Phase phase("hydro");
    sort_leaves(mesh);
    mesh.fit(states[2]);
    take_over(mesh.view(), mesh.blocks(), states[0].view(), states[2].view(), false);
    const MarchJob job = stage.make_job(mesh, {.in = states[0], .out = states[1], .time = time, .dt = dt});
    step_tier(mesh, states[0], job, 0, time, dt);
    return largest_of_leaves(mesh, stage.rates());
}

void LocalSteps::step_tier(Mesh& mesh, const exec::FieldSet& state, MarchJob job, int tier, double time, double dt) {
    const int* own = masks_.data() + 2 * tier * tiers_.size();
    job.blocks = {by_tier_.data() + tier_starts_[tier], tier_starts_[tier + 1] - tier_starts_[tier]};
    job.dt = job.predictor_dt = dt;
    if (kick) kick(state, own, dt / 2);
    {
        const exec::Phase waiting("halos");
        mesh.fill_halos(state, {.rules = halos_, .time = time, .only_where = own + tiers_.size()});
    }
    update_flow("hydro.update", job, {});
    const GasView after = model_.view(job.out);
    const ScalarJob scalars = scalar_job(mesh, job, scalar_registers_, own);
    if (scalars.registers.width > 0) advect_scalars(mesh, scalars);
    if (model_.dual_energy) reconcile_entropy(mesh, {job.in, after, job.rates, time, own});

    for (int half = 0; half < 2 && tier < last_tier_; ++half) {
        if (half == 1) take_over(job.mesh, job.blocks, job.out, job.in.fields, true);
        step_tier(mesh, state, job, tier + 1, time + half * dt / 2, dt / 2);
        average_in_time(mesh, job, tier + 1, half == 0);
    }
    if (tier < last_tier_ || tier == 0) {
        reflux_flow(mesh, job, after, own);
        if (scalars.registers.width > 0) reflux_scalars(mesh, scalars);
    }
    take_over(job.mesh, job.blocks, job.out, job.in.fields, false);
    if (kick) kick(state, own, dt / 2);
}

void LocalSteps::average_in_time(const Mesh& mesh, const MarchJob& job, int tier, bool is_first_half) {
    const int* own = masks_.data() + 2 * tier * tiers_.size();
    const auto fine_sides = [&](double* values, int width, exec::Array<double>& storage) {
        const Registers& all = job.registers;
        const int size = width * mesh.geometry().face_cells();
        keep_or_average(values + std::int64_t{all.coarse_count} * size, all.own_count - all.coarse_count, size,
                        all.faces + all.coarse_count, own, storage, is_first_half);
    };
    fine_sides(job.registers.values, job.registers.width, first_gas_);
    fine_sides(scalar_registers_.data(), job.in.fields.count - job.in.flow_count, first_scalars_);
    if (job.skins.values == nullptr) return;
    if (job.skins.dimensions == 2) weigh_half_step(job.skins, tiers_.count(), own, is_first_half);
    keep_or_average(job.skins.values, tiers_.count(), job.skins.per_leaf(), nullptr, own, first_skins_, is_first_half);
}

}  // namespace flumen::amr
