// What f has over its own bi-Maxwellian is interpolated cubically. One on the new grid then restores the particles, the
// momentum and both energies exactly, so a border brings no false charge, and a wider grid gets its tails. If only the
// sum of the energies were kept, the error of the nodes in mu would become a step in T parallel, which drives waves.
#include "solvers/gk/kinetics/borders.hpp"

#include <algorithm>
#include <map>

#include "solvers/gk/blocks.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/kinetics/motion.hpp"

namespace flumen::gk {
namespace {

/// All zero above the last node, and below `least`.
NodeShares shares_at(const std::vector<double>& nodes, double at, double least) {
    constexpr int used = 4;
    const int above = static_cast<int>(std::ranges::lower_bound(nodes, at) - nodes.begin());
    NodeShares shares{std::clamp(above - 2, 0, static_cast<int>(nodes.size()) - used), {}};
    for (int n = 0; n < used && at >= least && at <= nodes.back(); ++n) {
        shares.weights[n] = 1;
        for (int other = 0; other < used; ++other)
            if (other != n)
                shares.weights[n] *=
                    (at - nodes[shares.first + other]) / (nodes[shares.first + n] - nodes[shares.first + other]);
    }
    return shares;
}

std::vector<NodeShares> shares_between(const Model& model, int from, int to) {
    std::vector<NodeShares> all;
    for (const Species& one : model.species) {
        const auto speeds = one.grids[from].speeds();
        for (const double v : one.grids[to].speeds()) all.push_back(shares_at(speeds, v, speeds.front()));
        const auto moments = one.grids[from].moments();
        for (const double mu : one.grids[to].moments()) all.push_back(shares_at(moments, mu, 0));
    }
    return all;
}

/// The first four moments of `values`, which are [mu][v], for every thread. `sums` has room for two rows.
FLUMEN_KERNEL Real4 moments_of(const exec::Team& team, const Stage& stage, int s, const Spot& at, const double* values,
                               double* sums) {
    const PhaseView& phase = stage.phase;
    const SpeciesView& kind = phase.kinds[s];
    team.for_each(2 * phase.all_v, [&](int i) { sums[i] = 0; });
    team.barrier();
    for (int k = 0; k < phase.all_mu; ++k) {
        const MuNode node = phase.node(s, k);
        team.for_each(phase.all_v, [&](int i) {
            sums[i] += node.weight * values[k * phase.all_v + i];
            sums[phase.all_v + i] += node.weight * node.mu * values[k * phase.all_v + i];
        });
    }
    team.barrier();
    const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
    Real4 moments{};
    for (int i = 0; i < phase.all_v; ++i) {
        const double v = kind.v(i);
        const double weight = kind.measure * jacobian(v);
        moments[moment::density] += weight * sums[i];
        moments[moment::flux] += weight * v * sums[i];
        moments[moment::v_squared] += weight * v * v * sums[i];
        moments[moment::mu] += weight * sums[phase.all_v + i];
    }
    team.barrier();
    return moments;
}

/// The two factors of a bi-Maxwellian of unit height: for each v, and then for each mu.
FLUMEN_KERNEL void find_bell(const exec::Team& team, const PhaseView& phase, int s, double field, const Fluid& fluid,
                             double* bell) {
    const SpeciesView kind = phase.kinds[s];
    team.for_each(phase.all_v + phase.all_mu, [&](int i) {
        const double slip = kind.v(i) - fluid.velocity;
        bell[i] =
            std::exp(i < phase.all_v ? -kind.mass / 2 * slip * slip / fluid.parallel_temperature
                                     : -field * phase.node(s, i - phase.all_v).mu / fluid.perpendicular_temperature);
    });
    team.barrier();
}

/// The factor on that bi-Maxwellian which gives it the first four moments `wanted`.
struct Correction {
    Quadratic in_v;  // of v less the flow
    double by_mu;
    double mean_mu;  // about which the part in mu has no moment in v

    FLUMEN_KERNEL static Correction of(const Stage& stage, int s, const Spot& at, double flow, const double* bell,
                                       const Real4& wanted) {
        const PhaseView& phase = stage.phase;
        const SpeciesView& kind = phase.kinds[s];
        const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
        Vec<double, 5> x{};  // the sums of each power
        for (int i = 0; i < phase.all_v; ++i) {
            double term = kind.measure * jacobian(kind.v(i)) * bell[i];
            for (int power = 0; power < 5; ++power, term *= kind.v(i) - flow) x[power] += term;
        }
        Real3 y{};
        for (int k = 0; k < phase.all_mu; ++k) {
            double term = phase.node(s, k).weight * bell[phase.all_v + k];
            for (int power = 0; power < 3; ++power, term *= phase.node(s, k).mu) y[power] += term;
        }
        const double particles = wanted[moment::density];
        const double flux = wanted[moment::flux] - flow * particles;
        const Real3 moments{particles, flux, wanted[moment::v_squared] - flow * (2 * flux + flow * particles)};
        const Real3 first{x[0], x[1], x[2]};
        const Real3 second{x[1], x[2], x[3]};
        const Real3 third{x[2], x[3], x[4]};
        using detail::determinant;
        const Quadratic in_v{determinant(moments, second, third), determinant(first, moments, third),
                             determinant(first, second, moments)};
        const double mean_mu = y[1] / y[0];
        return {in_v * (1 / (y[0] * determinant(first, second, third))),
                (wanted[moment::mu] - mean_mu * particles) / (x[0] * (y[2] - mean_mu * y[1])), mean_mu};
    }
};

void cross(const Stage& from, const Stage& to, const NodeShares* all_shares, const double* columns, const Spot* sources,
           const Spot* images, int count, double* f) {
    const PhaseView phase = to.phase;
    const int width = phase.all_v;
    const int size = phase.all_mu * width;
    const exec::TileShape shape{2 * size + 3 * width + phase.all_mu, 64};
    exec::for_each_tile(
        "gk.cross_border", count * phase.species.count, shape, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const int n = team.tile / phase.species.count;
            const int s = phase.species.first + team.tile % phase.species.count;
            const SpeciesView kind = phase.kinds[s];
            const double* column = columns + (n * phase.all_species + s) * size;
            const NodeShares* shares = all_shares + s * (width + phase.all_mu);
            double* half = team.scratch;  // with the new v and the old mu
            double* rest = half + size;
            double* sums = rest + size;
            double* bell = sums + 2 * width;

            const double field = from.mesh.metrics[sources[n].table].field;
            const Real4 wanted = moments_of(team, from, s, sources[n], column, sums);
            const Fluid fluid = Fluid::of(kind.mass, field, wanted);
            const double height =
                maxwellian(kind.mass, fluid.density, fluid.parallel_temperature, fluid.perpendicular_temperature, 0, 0);
            find_bell(team, from.phase, s, field, fluid, bell);
            for (int k = 0; k < phase.all_mu; ++k)
                team.for_each(width, [&](int i) {
                    rest[k * width + i] = column[k * width + i] - height * bell[width + k] * bell[i];
                });
            team.barrier();
            for (int k = 0; k < phase.all_mu; ++k)
                team.for_each(width, [&](int i) {
                    double sum = 0;
                    FLUMEN_UNROLL
                    for (int m = 0; m < 4; ++m) sum += shares[i].weights[m] * rest[k * width + shares[i].first + m];
                    half[k * width + i] = sum;
                });
            team.barrier();
            for (int k = 0; k < phase.all_mu; ++k) {
                const NodeShares in_mu = shares[width + k];
                team.for_each(width, [&](int i) {
                    double sum = 0;
                    FLUMEN_UNROLL
                    for (int m = 0; m < 4; ++m) sum += in_mu.weights[m] * half[(in_mu.first + m) * width + i];
                    rest[k * width + i] = sum;
                });
            }

            const Real4 found = moments_of(team, to, s, images[n], rest, sums);
            Real4 missing{};
            for (int which = 0; which < 4; ++which) missing[which] = wanted[which] - found[which];
            find_bell(team, phase, s, field, fluid, bell);
            const Correction added = Correction::of(to, s, images[n], fluid.velocity, bell, missing);
            for (int k = phase.mu.first; k < phase.mu.end(); ++k) {
                const double in_mu = added.by_mu * (phase.node(s, k).mu - added.mean_mu);
                double* row = f + to.row(phase.layer(s, k), images[n].index);
                team.for_each(phase.v.count, [&](int lane) {
                    const int i = phase.v.first + lane;
                    row[lane] = rest[k * width + i] +
                                bell[width + k] * bell[i] * (added.in_v(kind.v(i) - fluid.velocity) + in_mu);
                });
            }
        });
}

}  // namespace

Borders::Borders(const Model& model, const Mesh& mesh, const std::vector<Copy>& copies)
    : mesh_(mesh), columns_(mesh.split()) {
    const auto spot = [&](int index) {
        return mesh.view().spot(index / mesh.view().stride, index % mesh.view().stride);
    };
    std::map<std::pair<int, int>, std::array<std::vector<Spot>, 2>> spots;
    for (const Copy& copy : copies) {
        auto& [sources, images] = spots[{mesh.block_of(copy.from), mesh.block_of(copy.to)}];
        sources.push_back(spot(copy.from));
        images.push_back(spot(copy.to));
    }
    for (const auto& [blocks, lists] : spots) {
        Border& border = borders_.emplace_back(Border{blocks.first, blocks.second, {}, {}, {}});
        border.sources.upload(lists[0]);
        border.images.upload(lists[1]);
        border.shares.upload(shares_between(model, border.from, border.to));
    }
}

void Borders::interpolate(const Stage& stage, double* f) {
    const auto blocks = blocks_of(stage, mesh_);
    const int most = Columns::most_points(stage.phase);
    for (const Border& border : borders_)
        for (int first = 0; first < border.sources.count(); first += most) {
            const int count = std::min(most, border.sources.count() - first);
            const Spot* sources = border.sources.data() + first;
            cross(blocks[border.from], blocks[border.to], border.shares.data(),
                  columns_.gather(stage, f, sources, count), sources, border.images.data() + first, count, f);
        }
}

}  // namespace flumen::gk
