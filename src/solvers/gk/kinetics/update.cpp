// The second sweep of a stage: the force of dA/dt, the step itself, and the moments of the result.
#include "exec/timers.hpp"
#include "solvers/gk/blocks.hpp"
#include "solvers/gk/kinetics/distribution.hpp"
#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/spectral/couplings.hpp"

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

/// What a point needs for every mu.
struct Site {
    Spot spot;
    double push;  // of dA/dt, as a factor on the `centred` difference
    double field_over_temperature;
};

/// f along a row, with its derivative by v over the factor in `Site::push`.
template <class Lanes>
struct GridRow : Lanes::Padded {
    FLUMEN_KERNEL GridRow(const Job&, const Row& row, const Lanes& lanes) : Lanes::Padded(row, lanes) {}
    FLUMEN_KERNEL double by_v(Lane lane) const {
        const auto& f = *this;
        return centred(f[lane - 2], f[lane - 1], f[lane + 1], f[lane + 2]);
    }
};

template <class Lanes>
struct SpectralRow {
    FLUMEN_KERNEL SpectralRow(const Job& job, const Row& row, const Lanes&)
        : own(row.own), roots(job.stage.phase.spectrum[ladder::root]) {}
    FLUMEN_KERNEL double operator[](int lane) const { return own[lane]; }
    FLUMEN_KERNEL double by_v(int lane) const { return -roots[lane] * own[lane - 1]; }

    const double* own;
    const double* roots;
};

/// Leaves the result in `next` too. All rows are read before one is written.
template <class StageRow, class Lanes>
FLUMEN_KERNEL void step_row(const Job& job, const Site& site, int layer, const Lanes& lanes,
                            typename Lanes::Values& next) {
    const Stage& stage = job.stage;
    const Update& update = job.update;
    const std::ptrdiff_t row = stage.row(layer, site.spot.index);
    const bool has_sum = update.sum != Update::none;
    const bool has_older = update.older != Update::none;
    const auto g = lanes.read(job.arrays[update.result] + row);
    const auto base = lanes.read(job.arrays[update.base] + row);
    const auto third =
        lanes.read(job.arrays[has_sum ? update.sum_from : (has_older ? update.older : update.base)] + row);
    const std::ptrdiff_t halo = 2 * (std::ptrdiff_t{layer} * stage.mesh.size() + site.spot.index);
    const bool needs_stage = stage.model.solves_a || has_older;
    const StageRow f(job,
                     {job.arrays[needs_stage ? update.stage : update.base] + row,
                      job.v_halos[0] != nullptr ? job.v_halos[0] + halo : nullptr,
                      job.v_halos[1] != nullptr ? job.v_halos[1] + halo : nullptr, stage.phase.v.count},
                     lanes);
    const double push = site.push;
    lanes.each([&](Lane lane) { next[lane] = g[lane] + push * f.by_v(lane); });
    if (has_sum)
        lanes.write(job.arrays[update.sum] + row,
                    [&](Lane lane) { return third[lane] + update.sum_step * next[lane]; });
    if (has_older)
        lanes.each([&](Lane lane) {
            next[lane] = update.base_weight * base[lane] + update.stage_weight * f[lane] +
                         update.older_weight * third[lane] + update.step * next[lane];
        });
    else
        lanes.each([&](Lane lane) { next[lane] = base[lane] + update.step * next[lane]; });
    lanes.write(job.arrays[update.result] + row, [&](Lane lane) { return next[lane]; });
}

template <class Lanes>
FLUMEN_KERNEL void sweep_row(const Job& job, const Site& site, int layer, const MuNode& node, const Lanes& lanes,
                             double* sums) {
    const int count = job.stage.phase.v.count;
    typename Lanes::Values f;
    if (job.moves) {
        step_row<GridRow<Lanes>>(job, site, layer, lanes, f);
    } else {
        const auto stored = lanes.read(job.arrays[job.update.result] + job.stage.row(layer, site.spot.index));
        lanes.each([&](Lane lane) { f[lane] = stored[lane] + 0.0; });
    }
    lanes.each([&](Lane lane) {
        sums[lane] += node.weight * f[lane];
        sums[count + lane] += node.weight * node.mu * f[lane];
    });
    if (job.sums() == 2) return;
    const auto lbd = lbd_mu_weights(node, site.field_over_temperature);
    lanes.each([&](Lane lane) {
        sums[2 * count + lane] += lbd[0] * f[lane];
        sums[3 * count + lane] += lbd[1] * f[lane];
    });
}

template <int width>
void launch(const char* name, const Job& job, int s) {
    const int lanes = job.stage.phase.v.count;
    const int length = job.tiling.length;
    const int sums_a_point = job.sums() * lanes | 1;  // odd, against bank conflicts
    const exec::TileShape shape{length * (doubles_in<Site> + sums_a_point),
                                std::min(256, (length * lanes / width + 31) / 32 * 32)};
    exec::for_each_tile(name, job.tiling.tiles(), shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Stage& stage = job.stage;
        const SpeciesView& kind = stage.phase.kinds[s];
        const int count = job.tiling.count(stage.mesh, team.tile);
        auto* sites = reinterpret_cast<Site*>(team.scratch);
        auto* all_sums = reinterpret_cast<double*>(sites + length);
        team.for_each(count, [&](int n) {
            const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
            const double a_rate = stage.model.solves_a ? stage.fields(0, job.update.a_rate, at.index) : 0;
            sites[n] = {at, kind.charge / (12 * kind.dv * kind.mass) * a_rate,
                        stage.mesh.metrics[at.table].field * stage.frictions(s, friction::coldness, at.index)};
        });
        team.for_each(count * sums_a_point, [&](int n) { all_sums[n] = 0; });
        team.barrier();
        for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
            const MuNode node = stage.phase.node(s, k);
            for_each_row<width>(team, count, lanes, [&](int n, const LanesOf<width>& own) {
                sweep_row(job, sites[n], stage.phase.layer(s, k), node, own, all_sums + n * sums_a_point);
            });
        }
        team.barrier();
        const int moments = stage.moments.quantities;
        team.for_each(count * moments, [&](int item) {
            const int which = item / count;
            const Spot at = sites[item % count].spot;
            const int sum = which >= moment::mu_drag ? 2 + which - moment::mu_drag : (which == moment::mu ? 1 : 0);
            const double* sums = all_sums + item % count * sums_a_point + sum * lanes;
            const double* factors =
                job.moment_weights + 2 * ((stage.block * stage.phase.all_species + s) * moments + which) * lanes;
            const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
            stage.moments(s, which, at.index) = jacobian.field * lane_sum(lanes, sums, factors) +
                                                jacobian.twist * lane_sum(lanes, sums, factors + lanes);
        });
    });
}

template <int width>
void launch_spectral(const char* name, const Job& job, int s) {
    const int lanes = job.stage.phase.v.count;
    const int length = job.tiling.length;
    const int row_size = lanes | 1;  // odd, against bank conflicts
    const exec::TileShape shape{length * row_size, std::min(256, (length * lanes / width + 31) / 32 * 32)};
    exec::for_each_tile(name, job.tiling.tiles(), shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Stage& stage = job.stage;
        const SpeciesView kind = stage.phase.kinds[s];
        const int layer = stage.phase.layer(s, 0);
        const int count = job.tiling.count(stage.mesh, team.tile);
        const double push = stage.model.solves_a ? kind.charge / (kind.thermal_speed * kind.mass) : 0;
        for_each_row<width>(team, count, lanes, [&](int n, const LanesOf<width>& own) {
            const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
            double* kept = team.scratch + n * row_size;
            if (job.moves) {
                typename LanesOf<width>::Values f;
                const Site site{at, push * stage.fields(0, job.update.a_rate, at.index), 0};
                step_row<SpectralRow<LanesOf<width>>>(job, site, layer, own, f);
                own.each([&](Lane lane) { kept[lane] = f[lane] + 0.0; });
            } else {
                own.each(
                    [&](Lane lane) { kept[lane] = job.arrays[job.update.result][stage.row(layer, at.index) + lane]; });
            }
        });
        team.barrier();
        team.for_each(count, [&](int n) {
            const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
            set_moments(stage, s, at.index,
                        Expansion<>(stage.phase.spectrum, kind, stage.mesh.metrics[at.table].field,
                                    team.scratch + n * row_size));
        });
    });
}

void launch_each_species(const char* name, Job job) {
    const PhaseView& phase = job.stage.phase;
    // No point reads another, so a GPU is best filled by small teams that pass over their tiles once a node.
    if (exec::on_gpu) job.tiling.shorten(320 / phase.v.count);
    for (int s = phase.species.first; s < phase.species.end(); ++s)
        with_width(phase.v.count, [&](auto width) {
            constexpr int lanes = decltype(width)::value;
            phase.spectrum.is_used() ? launch_spectral<lanes>(name, job, s) : launch<lanes>(name, job, s);
        });
}

}  // namespace

void Distribution::update(const Stage& whole, const Update& update) {
    const exec::Phase timer("update");
    for (const Stage& stage : blocks_of(whole, mesh_))
        launch_each_species("gk.update", {stage,
                                          update,
                                          true,
                                          {array(0), array(1), array(2), array(3)},
                                          v_halo_.sides,
                                          moment_weights_.data(),
                                          {stage.mesh, stage.mesh.active, phase_.v.count}});
    share(whole, update.result);
}

void Distribution::find_moments(const Stage& whole, int which, PointList MeshView::* points) {
    for (const Stage& stage : blocks_of(whole, mesh_))
        launch_each_species("gk.moments", {stage,
                                           {.result = which},
                                           false,
                                           {array(0), array(1), array(2), array(3)},
                                           {},
                                           moment_weights_.data(),
                                           {stage.mesh, stage.mesh.*points, phase_.v.count}});
}

}  // namespace flumen::gk
