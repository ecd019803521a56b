// The second sweep of a stage: the force of dA/dt, the step itself, and the moments of the result.
#include "exec/timers.hpp"
#include "solvers/gk/kinetics/distribution.hpp"
#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/kinetics/lbd.hpp"

namespace flumen::gk {
namespace {

struct Job {
    Stage stage;
    Update update;
    bool moves;  // if not, only the moments of `update.result` are wanted
    Vec<double*, Distribution::arrays> arrays;
    Vec<const double*, 2> v_halos;
    const double* moment_weights;
    Tiling tiling;

    /// Over mu: of f, of mu f, and LBD's two.
    FLUMEN_INLINE int sums() const { return stage.moments.quantities == moment::basic ? 2 : 4; }
};

FLUMEN_KERNEL void step_row(const Job& job, const SpeciesView& kind, int layer, int index, const Lanes& lanes) {
    const Stage& stage = job.stage;
    const Update& update = job.update;
    const std::ptrdiff_t row = stage.row(layer, index);
    const double* own = job.arrays[update.stage] + row;
    const double* base = job.arrays[update.base] + row;
    double* result = job.arrays[update.result] + row;
    if (stage.model.solves_a) {
        const std::ptrdiff_t halo = 2 * (std::ptrdiff_t{layer} * stage.mesh.size() + index);
        const Lanes::Padded f({own, job.v_halos[0] != nullptr ? job.v_halos[0] + halo : nullptr,
                               job.v_halos[1] != nullptr ? job.v_halos[1] + halo : nullptr, stage.phase.v.count});
        const double push = kind.charge / (12 * kind.dv * kind.mass) * stage.fields(0, update.a_rate, index);
        lanes.each(
            [&](int lane) { result[lane] += push * centred(f[lane - 2], f[lane - 1], f[lane + 1], f[lane + 2]); });
    }
    if (update.sum != Update::none) {
        const double* before = job.arrays[update.sum_from] + row;
        double* sum = job.arrays[update.sum] + row;
        lanes.each([&](int lane) { sum[lane] = before[lane] + update.sum_step * result[lane]; });
    }
    if (update.older == Update::none)
        return lanes.each([&](int lane) { result[lane] = base[lane] + update.step * result[lane]; });
    const double* older = job.arrays[update.older] + row;
    lanes.each([&](int lane) {
        result[lane] = update.base_weight * base[lane] + update.stage_weight * own[lane] +
                       update.older_weight * older[lane] + update.step * result[lane];
    });
}

void launch(const char* name, const Job& job, int s) {
    const int lanes = job.stage.phase.v.count;
    const int sums_a_point = job.sums() * lanes;
    exec::for_each_tile(
        name, job.tiling.tiles(), {job.tiling.length * sums_a_point, 256}, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const Stage& stage = job.stage;
            const SpeciesView kind = stage.phase.kinds[s];
            const int count = job.tiling.count(stage.mesh, team.tile);
            team.for_each(count * sums_a_point, [&](int n) { team.scratch[n] = 0; });
            team.barrier();
            for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
                const MuNode node = stage.phase.node(s, k);

                const int layer = stage.phase.layer(s, k);
                for_each_row(team, count, lanes, [&](int n, const Lanes& own) {
                    const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
                    const int index = at.index;
                    if (job.moves) step_row(job, kind, layer, index, own);
                    const double* f = job.arrays[job.update.result] + stage.row(layer, index);
                    double* sums = team.scratch + n * sums_a_point;
                    own.each([&](int lane) {
                        sums[lane] += node.weight * f[lane];
                        sums[lanes + lane] += node.weight * node.mu * f[lane];
                    });
                    if (job.sums() == 2) return;
                    const auto lbd = lbd_mu_weights(
                        node, stage.mesh.metrics[at.table].field * stage.frictions(s, friction::coldness, index));
                    own.each([&](int lane) {
                        sums[2 * lanes + lane] += lbd[0] * f[lane];
                        sums[3 * lanes + lane] += lbd[1] * f[lane];
                    });
                });
            }
            team.barrier();
            const int moments = stage.moments.quantities;
            team.for_each(count * moments, [&](int item) {
                const int which = item % moments;
                const Spot at = job.tiling.spot(stage.mesh, team.tile, item / moments);
                const int sum = which >= moment::mu_drag ? 2 + which - moment::mu_drag : (which == moment::mu ? 1 : 0);
                const double* sums = team.scratch + item / moments * sums_a_point + sum * lanes;
                const double* factors = job.moment_weights + 2 * (s * moments + which) * lanes;
                const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
                stage.moments(s, which, at.index) = jacobian.field * lane_sum(lanes, sums, factors) +
                                                    jacobian.twist * lane_sum(lanes, sums, factors + lanes);
            });
        });
}

}  // namespace

void Distribution::update(const Stage& stage, const Update& update) {
    const exec::Phase timer("update");
    const Job job{stage,
                  update,
                  true,
                  {array(0), array(1), array(2), array(3)},
                  v_halo_.sides,
                  moment_weights_.data(),
                  {stage.mesh, stage.mesh.active, phase_.v.count}};
    for (int s = phase_.species.first; s < phase_.species.end(); ++s) launch("gk.update", job, s);
    share(update.result);
}

void Distribution::find_moments(const Stage& stage, int which, const PointList& points) {
    const Job job{stage,
                  {.result = which},
                  false,
                  {array(0), array(1), array(2), array(3)},
                  {},
                  moment_weights_.data(),
                  {stage.mesh, points, phase_.v.count}};
    for (int s = phase_.species.first; s < phase_.species.end(); ++s) launch("gk.moments", job, s);
}

}  // namespace flumen::gk
