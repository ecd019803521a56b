// The first sweep of a stage: g, which is all of df/dt but the force of dA/dt, and its current for Ohm's law.
#include "solvers/gk/spectral/rate.hpp"
#include "exec/for_each_large_tile.hpp"
#include "exec/timers.hpp"
#include "solvers/gk/blocks.hpp"
#include "solvers/gk/kinetics/book_entry.hpp"
#include "solvers/gk/kinetics/distribution.hpp"
#include "solvers/gk/kinetics/lbd.hpp"
#include "solvers/gk/kinetics/motion.hpp"
#include "solvers/gk/kinetics/stencil_site.hpp"

namespace flumen::gk {
namespace {

/// A launch takes so many nodes in mu. More would spread the set-up of a point further, but crowd the cache.
constexpr int nodes_a_launch = exec::on_gpu ? 16 : 8;
/// On a GPU: a team's values for one mu, and its scratch memory in doubles, which is taken from the cache.
constexpr int team_values = 320;
constexpr int team_scratch = 6144;

/// What a point needs for every mu.
struct alignas(16) Site : StencilSite {
    Jacobian jacobian;
    Damping damping;
    Lbd lbd;
    Ring flutter;
};

/// What it needs for one mu. The speeds are factors on `centred` differences, and on the slope along the field.
struct alignas(16) Node {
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
    SpeciesView kind;
    Range nodes;
    Tiling tiling;

    FLUMEN_INLINE int sums() const { return stage.books.data != nullptr ? 3 : 1; }
};

FLUMEN_KERNEL void prepare_site(const Job& job, const Spot& at, Site& site) {
    const Stage& stage = job.stage;
    const SpeciesView& kind = job.kind;
    site.spot = at;
    site.jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
    site.damping = Damping::at(stage, at, kind);
    if (job.terms.lbd) site.lbd = Lbd::at(stage, job.species, at.index);
    if (!job.terms.motion) return;
    site.prepare(stage, at);
    const double factor = bracket_factor(stage, at);
    for (int n = 0; n < 8; ++n) site.flutter[n] = -factor * stage.slopes[at.index].bracket[field::a][n];
}

FLUMEN_KERNEL void prepare_node(const Job& job, const MuNode& at_mu, const Spot& at, Node& node) {
    const Stage& stage = job.stage;
    const SpeciesView& kind = job.kind;
    if (job.terms.lbd)
        node.lbd = Lbd::at(stage, job.species, at.index).along_mu(kind, stage.mesh.metrics[at.table].field, at_mu);
    if (!job.terms.motion) return;
    const FieldSlopes& slopes = stage.slopes[at.index];
    const Motion motion = motion_of(stage.model, stage.mesh.metrics[at.table], slopes, kind, at_mu.mu, false);
    node.motion = {{motion.speed[0] * (1 / (12 * stage.mesh.spacing[0])),
                    motion.speed[1] * (1 / (12 * stage.mesh.spacing[1])), motion.speed[2]},
                   motion.push * (1 / (12 * kind.dv))};
    const double factor = bracket_factor(stage, at) / kind.charge;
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
    double mu;
    double weight;

    FLUMEN_KERNEL void prepare(const Job& job, int k, int own_plane) {
        const PhaseView& phase = job.stage.phase;
        mu = phase.node(job.species, k).mu;
        weight = phase.node(job.species, k).weight;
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
template <class Lanes>
FLUMEN_KERNEL void add_spatial_terms(const Job& job, const Layer& layer, const Site& site, const Node& node,
                                     const Lanes& lanes, typename Lanes::Values& flow,
                                     typename Lanes::Values& smoothing) {
    using Read = decltype(lanes.read(nullptr));
    const Range v = job.stage.phase.v;
    const std::ptrdiff_t width = v.count;
    const Read f = lanes.read(layer.plane + site.spot.point * width);
    site.along_field(layer.landings, width, lanes, f, flow, smoothing);

    Vec<Read, plane_stencil_size> around;
    FLUMEN_UNROLL
    for (int n = 0; n < plane_stencil_size; ++n) around[n] = lanes.read(layer.plane + site.stencil[n] * width);
    lanes.each([&](Lane lane) {
        const auto at = [&](int n) { return around[n][lane]; };
        const double speed = job.kind.v(v.first + lane);
        double drift = 0;
        double flutter = 0;
        FLUMEN_UNROLL
        for (int n = 0; n < 8; ++n) {
            drift += node.drift[n] * at(n);
            flutter += site.flutter[n] * at(n);
        }
        flow[lane] = -(node.motion.speed[0](speed) * centred(at(10), at(4), at(0), at(8)) +
                       node.motion.speed[1](speed) * centred(at(11), at(6), at(2), at(9)) +
                       node.motion.speed[2](speed) * flow[lane] + drift + speed * flutter);
        smoothing[lane] = site.damping.in_plane(f[lane], at) - std::abs(speed) * smoothing[lane];
    });
}

/// `sums` are over mu: of J g, and for the books, of J times the smoothing and of mu times that.
template <class Lanes>
FLUMEN_KERNEL void find_row(const Job& job, const Layer& layer, const Site& site, const Node& node, const Lanes& lanes,
                            double* sums) {
    const SpeciesView& kind = job.kind;
    const Range v = job.stage.phase.v;
    const std::ptrdiff_t row = std::ptrdiff_t{site.spot.point} * v.count;

    // The same rows of the next mu are wanted a tile later, and the hardware cannot guess that.
    const std::ptrdiff_t next = job.stage.layer_size();
    lanes.prefetch(layer.plane + 2 * next + row);
    lanes.prefetch(layer.g + next + row);
    for (int n = 0; job.terms.motion && n < 4; ++n)
        lanes.prefetch(layer.landings[n] + next + (site.landing_rows[n][1] + 1) * std::ptrdiff_t{v.count});
    typename Lanes::Values flow;
    typename Lanes::Values smoothing;
    if (job.terms.motion) add_spatial_terms(job, layer, site, node, lanes, flow, smoothing);
    const typename Lanes::Padded f(layer.row(site.spot.point, v.count), lanes);
    if (job.terms.motion) {
        lanes.each([&](Lane lane) {
            const double push = node.motion.push.constant + node.motion.push.linear * kind.v(v.first + lane);
            flow[lane] -= push * centred(f[lane - 2], f[lane - 1], f[lane + 1], f[lane + 2]);
            smoothing[lane] -=
                site.damping.v * fourth_difference(f[lane - 2], f[lane - 1], f[lane], f[lane + 1], f[lane + 2]);
        });
    } else {
        lanes.each([&](Lane lane) { flow[lane] = smoothing[lane] = 0; });
    }
    // Copies, so that the compiler knows that no store changes them.
    const Jacobian jacobian = site.jacobian;
    const double weight = layer.weight;
    if (job.terms.lbd) {
        const auto below = lanes.read(layer.mu_neighbours[0] + row);
        const auto above = lanes.read(layer.mu_neighbours[1] + row);
        const Lbd lbd = site.lbd;
        lanes.each([&](Lane lane) {
            const double speed = kind.v(v.first + lane);
            smoothing[lane] += lbd.along_v(kind, jacobian, speed, f[lane - 1], f[lane], f[lane + 1]) *
                                   exec::reciprocal(jacobian(speed)) +
                               (node.lbd[0] * below[lane] + node.lbd[1] * f[lane] + node.lbd[2] * above[lane]);
        });
    }
    lanes.write(layer.g + row, [&](Lane lane) {
        const double own_jacobian = jacobian(kind.v(v.first + lane));
        const double rate = flow[lane] * exec::reciprocal(own_jacobian) + smoothing[lane];
        sums[lane] += weight * own_jacobian * rate;
        return rate;
    });
    if (job.sums() == 1) return;
    lanes.each([&](Lane lane) {
        const double part = weight * jacobian(kind.v(v.first + lane)) * smoothing[lane];
        sums[v.count + lane] += part;
        sums[2 * v.count + lane] += layer.mu * part;
    });
}

FLUMEN_KERNEL void finish_site(const Job& job, const Site& site, const double* speeds, const double* sums) {
    const Stage& stage = job.stage;
    const int lanes = stage.phase.v.count;
    const Spot& at = site.spot;
    stage.current_rate[at.index] += job.kind.charge * job.kind.measure * lane_sum(lanes, sums, speeds);
    if (job.sums() > 1)
        enter_in_books(stage, job.species, site.damping.buffer > 0 ? book::buffer : book::dissipation, at, -1,
                       sums + lanes);
}

// A GPU's team has a thread for each pair of values in the tile, and no barrier between the nodes. So it reads the
// rows around each landing together, and finds most of them in the first-level cache.
template <int width>
void launch(Job job) {
    const int lanes = job.stage.phase.v.count;

    const int sums_a_site = job.sums() * lanes | 1;  // odd, against bank conflicts
    const int doubles_a_site = doubles_in<Site> + job.nodes.count * doubles_in<Node> + sums_a_site;
    if (exec::on_gpu) job.tiling.shorten(std::min(team_values / lanes, team_scratch / doubles_a_site));
    const int length = job.tiling.length;
    const int doubles = length * doubles_a_site + job.nodes.count * doubles_in<Layer> + lanes;
    exec::for_each_large_tile<512>(
        "gk.rate", job.tiling.tiles(), {doubles, length * lanes / width}, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const Stage& stage = job.stage;
            const int count = job.tiling.count(stage.mesh, team.tile);
            if (count <= 0) return;
            auto* sites = reinterpret_cast<Site*>(team.scratch);
            auto* nodes = reinterpret_cast<Node*>(sites + length);
            auto* layers = reinterpret_cast<Layer*>(nodes + length * job.nodes.count);
            auto* speeds = reinterpret_cast<double*>(layers + job.nodes.count);
            double* sums = speeds + lanes;
            // One loop, so that different warps prepare these side by side.
            team.for_each((job.nodes.count + 2) * length, [&](int item) {
                const int k = item / length;
                const int n = item % length;
                if (k > job.nodes.count) {
                    for (int node = n; node < job.nodes.count; node += length)
                        layers[node].prepare(job, job.nodes.first + node, job.tiling.plane(team.tile));
                } else if (n < count) {
                    const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
                    if (k < job.nodes.count)
                        prepare_node(job, stage.phase.node(job.species, job.nodes.first + k), at, nodes[item]);
                    else
                        prepare_site(job, at, sites[n]);
                }
            });
            team.for_each(count * sums_a_site, [&](int n) { sums[n] = 0; });
            team.for_each(lanes, [&](int lane) { speeds[lane] = job.kind.v(stage.phase.v.first + lane); });
            team.barrier();
            for (int k = 0; k < job.nodes.count; ++k)
                for_each_row<width>(team, count, lanes, [&](int n, const LanesOf<width>& own) {
                    find_row(job, layers[k], sites[n], nodes[k * length + n], own, sums + n * sums_a_site);
                });
            team.barrier();
            team.for_each(count, [&](int n) { finish_site(job, sites[n], speeds, sums + n * sums_a_site); });
        });
}

}  // namespace

void Distribution::find_rate(const Stage& whole, int from, int to, Terms terms) {
    const exec::Phase timer("rate");
    if (phase_.spectrum.is_used()) return find_spectral_rate(whole, neighbourhood(from).planes, array(to), terms);
    for (const Stage& stage : blocks_of(whole, mesh_)) {
        const Tiling tiling(stage.mesh, stage.mesh.active, phase_.v.count);
        for (int s = phase_.species.first; s < phase_.species.end(); ++s)
            for (int k = phase_.mu.first; k < phase_.mu.end(); k += nodes_a_launch) {
                const Range nodes{k, std::min(nodes_a_launch, phase_.mu.end() - k)};
                const SpeciesView& kind = host_kinds_[stage.block * phase_.all_species + s];
                const Job job{stage, neighbourhood(from), array(to), terms, s, kind, nodes, tiling};
                with_width(phase_.v.count, [&](auto width) { launch<decltype(width)::value>(job); });
            }
    }
}

}  // namespace flumen::gk
