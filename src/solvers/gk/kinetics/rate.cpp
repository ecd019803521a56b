// The first sweep of a stage: g, which is all of df/dt but the force of dA/dt, and its current for Ohm's law.
#include "exec/timers.hpp"
#include "solvers/gk/kinetics/book_entry.hpp"
#include "solvers/gk/kinetics/distribution.hpp"
#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/kinetics/motion.hpp"

namespace flumen::gk {
namespace {

/// A launch takes so many nodes in mu. More would spread the set-up of a point further, but crowd the cache.
constexpr int nodes_a_launch = 8;

/// What a point needs for every mu.
struct Site {
    Spot spot;
    Int4 rows;
    LandingRows landing_rows;
    Vec<Real4, 4> x_weights;
    Vec<Real4, 4> y_weights;
    AlongField along;
    Jacobian jacobian;
    Damping damping;
    Lbd lbd;
    Ring flutter;
};

/// What it needs for one mu. The speeds are factors on `centred` differences, and on the slope along the field.
struct Node {
    Motion motion;
    Ring drift;
    Real3 lbd;
};

struct Job {
    Stage stage;
    Neighbourhood f;
    double* g;
    Terms terms;
    int species;
    Range nodes;
    Tiling tiling;

    FLUMEN_INLINE int sums() const { return stage.books.data != nullptr ? 3 : 1; }
};

FLUMEN_KERNEL void prepare_site(const Job& job, const SpeciesView& kind, const Spot& at, Site& site) {
    const Stage& stage = job.stage;
    const Landings& landings = stage.mesh.landings[at.table];
    site.spot = at;
    site.jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
    site.damping = Damping::at(stage, at, kind);
    if (job.terms.lbd) site.lbd = Lbd::at(stage, job.species, at.index);
    if (!job.terms.motion) return;
    site.rows = stage.mesh.rows[at.table];
    site.landing_rows = stage.mesh.landing_rows[at.table];
    site.along = AlongField::of(landings.length);
    for (int n = 0; n < 4; ++n) {
        site.x_weights[n] = cubic_weights(landings.x[n]);
        site.y_weights[n] = cubic_weights(landings.y[n]);
        site.along.damping[n] *= stage.model.along_damping;
    }

    const double factor = bracket_factor(stage, at);
    for (int n = 0; n < 8; ++n) site.flutter[n] = -factor * stage.slopes[at.index].bracket[field::a][n];
}

FLUMEN_KERNEL void prepare_node(const Job& job, const SpeciesView& kind, const MuNode& at_mu, const Site& site,
                                Node& node) {
    const Stage& stage = job.stage;
    if (job.terms.lbd) node.lbd = site.lbd.along_mu(kind, site.jacobian.field, at_mu);
    if (!job.terms.motion) return;
    const FieldSlopes& slopes = stage.slopes[site.spot.index];
    const Motion motion = motion_of(stage.model, stage.mesh.metrics[site.spot.table], slopes, kind, at_mu.mu, false);
    node.motion = {{motion.speed[0] * (1 / (12 * stage.mesh.spacing[0])),
                    motion.speed[1] * (1 / (12 * stage.mesh.spacing[1])), motion.speed[2]},
                   motion.push * (1 / (12 * kind.dv))};
    const double factor = bracket_factor(stage, site.spot) / kind.charge;
    for (int n = 0; n < 8; ++n)
        node.drift[n] = factor * field_energy(kind, at_mu.mu, [&](int which) { return slopes.bracket[which][n]; });
}

/// One layer, as a tile reads it.
struct Layer {
    const double* plane;
    Vec<const double*, 4> landings;
    Vec<const double*, 2> mu_neighbours;  // the plane itself at the grid's ends, where its factor is zero
    Vec<const double*, 2> v_halos;
    double* g;

    FLUMEN_KERNEL Layer(const Job& job, int k, int own_plane) {
        const PhaseView& phase = job.stage.phase;
        const int layer = phase.layer(job.species, k);
        const int first_point = own_plane * job.stage.mesh.stride;
        plane = job.f.planes(layer, own_plane);
        g = job.g + job.stage.row(layer, first_point);
        for (int n = 0; n < 4; ++n) landings[n] = job.f.planes(layer, own_plane + plane_offset(n));
        for (int end = 0; end < 2; ++end) {
            const double* halo = job.f.mu_halos[end];
            mu_neighbours[end] = phase.mu.holds(k + 2 * end - 1) ? plane + (2 * end - 1) * job.stage.layer_size()
                                 : halo != nullptr
                                     ? halo + job.stage.row(job.species - phase.species.first, first_point)
                                     : plane;
            halo = job.f.v_halos[end];
            v_halos[end] =
                halo != nullptr ? halo + 2 * (std::ptrdiff_t{layer} * job.stage.mesh.size() + first_point) : nullptr;
        }
    }

    FLUMEN_KERNEL Row row(int point, int lanes) const {
        return {plane + std::ptrdiff_t{point} * lanes, v_halos[0] != nullptr ? v_halos[0] + 2 * point : nullptr,
                v_halos[1] != nullptr ? v_halos[1] + 2 * point : nullptr, lanes};
    }
};

/// g is flow / J + smoothing. These are the parts of both that come from other points.
FLUMEN_KERNEL void add_spatial_terms(const Layer& layer, const Site& site, const Node& node, const SpeciesView& kind,
                                     Range v, const Lanes& lanes, Lanes::Values& flow, Lanes::Values& smoothing) {
    const std::ptrdiff_t width = v.count;
    const double* own = layer.plane + site.spot.point * width;
    FLUMEN_UNROLL
    for (int n = 0; n < 4; ++n) {
        const Real4 x = site.x_weights[n];
        const Real4 y = site.y_weights[n];
        const Int4 rows = site.landing_rows[n];
        const double slope = site.along.slope[n];
        const double damping = site.along.damping[n];
        lanes.each([&](int lane) {
            const double excess = interpolate(layer.landings[n] + lane, width, rows, x, y) - own[lane];
            flow[lane] = n == 0 ? slope * excess : flow[lane] + slope * excess;
            smoothing[lane] = n == 0 ? damping * excess : smoothing[lane] + damping * excess;
        });
    }

    const double* far_below = layer.plane + site.rows[0] * width;
    const double* below = layer.plane + site.rows[1] * width;
    const double* above = layer.plane + site.rows[2] * width;
    const double* far_above = layer.plane + site.rows[3] * width;
    lanes.each([&](int lane) {
        const double speed = kind.v(v.first + lane);
        const double* at = own + lane;
        const Ring ring = ring_around(below + lane, at, above + lane, width);
        double drift = 0;
        double flutter = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 8; ++n) {
            drift += node.drift[n] * ring[n];
            flutter += site.flutter[n] * ring[n];
        }
        flow[lane] = -(node.motion.speed[0](speed) * centred(at[-2 * width], ring[4], ring[0], at[2 * width]) +
                       node.motion.speed[1](speed) * centred(far_below[lane], ring[6], ring[2], far_above[lane]) +
                       node.motion.speed[2](speed) * flow[lane] + drift + speed * flutter);
        const double near = (ring[0] + ring[4]) + (ring[2] + ring[6]) - 4 * *at;
        const double far = (at[-2 * width] + at[2 * width]) + (far_below[lane] + far_above[lane]) - 4 * *at;
        smoothing[lane] =
            site.damping.buffer * near - site.damping.plane * (far - 4 * near) - std::abs(speed) * smoothing[lane];
    });
}

/// `sums` are over mu: of J g, and for the books, of J times the smoothing and of mu times that.
FLUMEN_KERNEL void find_row(const Job& job, const Layer& layer, const Site& site, const Node& node,
                            const SpeciesView& kind, const MuNode& at_mu, const Lanes& lanes, double* sums) {
    const Range v = job.stage.phase.v;
    const std::ptrdiff_t row = std::ptrdiff_t{site.spot.point} * v.count;
    const Lanes::Padded f(layer.row(site.spot.point, v.count));
    // The same rows of the next mu are wanted a tile later, and the hardware cannot guess that.
    const std::ptrdiff_t next = job.stage.layer_size();
    lanes.prefetch(layer.plane + 2 * next + row);
    lanes.prefetch(layer.g + next + row);
    for (int n = 0; job.terms.motion && n < 4; ++n)
        lanes.prefetch(layer.landings[n] + next + (site.landing_rows[n][1] + 1) * std::ptrdiff_t{v.count});
    // Copies, so that the compiler knows that no store changes them.
    const Jacobian jacobian = site.jacobian;
    const double weight = at_mu.weight;
    Lanes::Values flow;
    Lanes::Values smoothing;
    if (job.terms.motion) {
        add_spatial_terms(layer, site, node, kind, v, lanes, flow, smoothing);
        lanes.each([&](int lane) {
            const double push = node.motion.push.constant + node.motion.push.linear * kind.v(v.first + lane);
            flow[lane] -= push * centred(f[lane - 2], f[lane - 1], f[lane + 1], f[lane + 2]);
            smoothing[lane] -=
                site.damping.v * fourth_difference(f[lane - 2], f[lane - 1], f[lane], f[lane + 1], f[lane + 2]);
        });
    } else {
        lanes.each([&](int lane) { flow[lane] = smoothing[lane] = 0; });
    }
    if (job.terms.lbd) {
        const double* below = layer.mu_neighbours[0] + row;
        const double* above = layer.mu_neighbours[1] + row;
        const Lbd lbd = site.lbd;
        lanes.each([&](int lane) {
            const double speed = kind.v(v.first + lane);
            smoothing[lane] += lbd.along_v(kind, jacobian, speed, f[lane - 1], f[lane], f[lane + 1]) / jacobian(speed) +
                               (node.lbd[0] * below[lane] + node.lbd[1] * f[lane] + node.lbd[2] * above[lane]);
        });
    }
    double* g = layer.g + row;
    lanes.each([&](int lane) {
        const double own_jacobian = jacobian(kind.v(v.first + lane));
        const double rate = flow[lane] * exec::reciprocal(own_jacobian) + smoothing[lane];
        g[lane] = rate;
        sums[lane] += weight * own_jacobian * rate;
    });
    if (job.sums() == 1) return;
    lanes.each([&](int lane) {
        const double part = weight * jacobian(kind.v(v.first + lane)) * smoothing[lane];
        sums[v.count + lane] += part;
        sums[2 * v.count + lane] += at_mu.mu * part;
    });
}

FLUMEN_KERNEL void finish_site(const Job& job, const SpeciesView& kind, const Site& site, const double* speeds,
                               const double* sums) {
    const Stage& stage = job.stage;
    const int lanes = stage.phase.v.count;
    const Spot& at = site.spot;
    stage.current_rate[at.index] += kind.charge * kind.measure * lane_sum(lanes, sums, speeds);
    if (job.sums() > 1)
        enter_in_books(stage, job.species, site.damping.buffer > 0 ? book::buffer : book::dissipation, at, -1,
                       sums + lanes);
}

void launch(const Job& job) {
    const int lanes = job.stage.phase.v.count;
    const int length = job.tiling.length;
    const int sums_a_site = job.sums() * lanes;
    const exec::TileShape shape{length * (doubles_in<Site> + doubles_in<Node> + sums_a_site) + lanes, 256};
    exec::for_each_tile("gk.rate", job.tiling.tiles(), shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Stage& stage = job.stage;
        const SpeciesView kind = stage.phase.kinds[job.species];
        const int count = job.tiling.count(stage.mesh, team.tile);
        double* sums = team.scratch;
        double* speeds = sums + length * sums_a_site;
        auto* sites = reinterpret_cast<Site*>(speeds + lanes);
        auto* nodes = reinterpret_cast<Node*>(sites + length);
        team.for_each(count * sums_a_site, [&](int n) { sums[n] = 0; });
        team.for_each(lanes, [&](int lane) { speeds[lane] = kind.v(stage.phase.v.first + lane); });
        team.for_each(count,
                      [&](int n) { prepare_site(job, kind, job.tiling.spot(stage.mesh, team.tile, n), sites[n]); });
        for (int k = job.nodes.first; k < job.nodes.end(); ++k) {
            const MuNode at_mu = stage.phase.node(job.species, k);
            const Layer layer(job, k, job.tiling.plane(team.tile));
            team.for_each(count, [&](int n) { prepare_node(job, kind, at_mu, sites[n], nodes[n]); });
            team.barrier();
            for_each_row(team, count, lanes, [&](int n, const Lanes& own) {
                find_row(job, layer, sites[n], nodes[n], kind, at_mu, own, sums + n * sums_a_site);
            });
            team.barrier();
        }
        team.for_each(count, [&](int n) { finish_site(job, kind, sites[n], speeds, sums + n * sums_a_site); });
    });
}

}  // namespace

void Distribution::find_rate(const Stage& stage, int from, int to, Terms terms) {
    const exec::Phase timer("rate");
    const Tiling tiling(stage.mesh, stage.mesh.active, phase_.v.count);
    for (int s = phase_.species.first; s < phase_.species.end(); ++s)
        for (int k = phase_.mu.first; k < phase_.mu.end(); k += nodes_a_launch)
            launch({stage,
                    neighbourhood(from),
                    array(to),
                    terms,
                    s,
                    {k, std::min(nodes_a_launch, phase_.mu.end() - k)},
                    tiling});
}

}  // namespace flumen::gk
