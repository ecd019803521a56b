// The weak form, with the gradients at the corners between four nodes:
//     d/dt integral(h f) = -sum over the corners of (flux_v dh/dv + flux_mu dh/dmu).
// Those differences are exact for 1, v and the energy, and each pair of corners acts alike on both, so all three are
// conserved to round-off. It is f over its Maxwellian that is differenced, so a Maxwellian is steady on any grid.
#include "solvers/gk/kinetics/landau.hpp"

#include "exec/elementary.hpp"
#include "exec/for_each_in_box.hpp"
#include "solvers/gk/kinetics/corner_fluxes.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"

namespace flumen::gk {
namespace {

/// The corners that touch the nodes `own`, of `all`.
Range corners_of(Range own, int all) {
    const int first = std::max(own.first - 1, 0);
    return {first, std::min(own.end(), all - 1) - first};
}

/// A Maxwellian at a corner over that at the nodes before and after it. Its logarithm falls by `fall` between those,
/// and by `rest` from the corner to the thinner one. Where it is too steep for the grid, both are scaled down, which
/// keeps the operator from getting stiffer.
FLUMEN_INLINE Vec<double, 2> maxwellian_ratios(double fall, double rest) {
    const double thin = smaller(exec::exponential(smaller(rest, 2.0)), 3.0);
    const double dense = thin * exec::exponential(-smaller(std::abs(fall), 200.0));
    return {fall > 0 ? dense : thin, fall > 0 ? thin : dense};
}

/// A corner's share of an integral over mu, by the midpoint rule in sqrt(mu). The first also stands for all below the
/// first node, less the rule's error there, where a Maxwellian that falls at `mu_fall` is higher.
FLUMEN_INLINE double mu_share(const MuNode& node, bool is_first, double mu_fall) {
    const double step = std::sqrt(node.mu + node.gap[1]) - std::sqrt(node.mu);
    const double rise = exec::exponential(smaller(mu_fall * (corner_mu(node) - node.mu / 2), 1.0));
    return node.gap[1] + (is_first ? (node.mu - step * step / 12) * rise : 0);
}

void find_corners(const Batch& batch, const double* columns) {
    const PhaseView phase = batch.stage.phase;
    exec::for_each_in_box(
        "gk.corners", phase.all_species * (phase.all_mu - 1), batch.count, phase.all_v - 1,
        [=] FLUMEN_DEVICE(int layer, int n, int i) {
            const int s = layer / (phase.all_mu - 1);
            const int k = layer % (phase.all_mu - 1);
            const SpeciesView& kind = phase.kinds[s];
            const MuNode& node = phase.node(s, k);
            const Jacobian jacobian =
                Jacobian::of(batch.stage.mesh.metrics[batch.spots[n].table], kind, batch.stage.model.delta);
            const Fluid fluid = Fluid::at(batch.stage, s, batch.spots[n]);
            const double v_fall = kind.mass * (corner_v(kind, i) - fluid.velocity) / fluid.temperature;
            const double mu_fall = jacobian.field / fluid.temperature;
            const auto in_v = maxwellian_ratios(
                v_fall * kind.dv, (std::abs(v_fall) + kind.mass * kind.dv / (4 * fluid.temperature)) * kind.dv / 2);
            const auto in_mu =
                maxwellian_ratios(mu_fall * node.gap[1], mu_fall * (node.mu + node.gap[1] - corner_mu(node)));
            const double* f = columns + batch.offset(n, s, 1, 0, k) + i;
            const auto at = [&](int right, int up) { return in_v[right] * in_mu[up] * f[up * phase.all_v + right]; };
            const double value = (at(0, 0) + at(1, 0) + at(0, 1) + at(1, 1)) / 4;
            const double by_v = (at(1, 0) - at(0, 0) + at(1, 1) - at(0, 1)) / (2 * kind.dv) - v_fall * value;
            const double by_mu = (at(0, 1) - at(0, 0) + at(1, 1) - at(1, 0)) / (2 * node.gap[1]) - mu_fall * value;
            const double share = kind.measure * jacobian(corner_v(kind, i)) * mu_share(node, k == 0, mu_fall);
            batch.row(n, s, corner::value, k)[i] = share * value;
            batch.row(n, s, corner::by_v, k)[i] = share * by_v / kind.mass;
            batch.row(n, s, corner::by_mu, k)[i] = share * by_mu / (2 * jacobian.field);
        });
}

/// A team takes a point.
void add_divergence(const Batch& batch, double* g) {
    const PhaseView phase = batch.stage.phase;
    const int width = phase.v.count;
    exec::for_each_tile("gk.landau_rate", batch.count, {2 * width, 64}, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const Stage& stage = batch.stage;
        const int n = team.tile;
        const Spot at = batch.spots[n];
        double* sums = team.scratch;  // over mu: of J times the rate, and of mu times that
        for (int s = phase.species.first; s < phase.species.end(); ++s) {
            const SpeciesView kind = phase.kinds[s];
            const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
            team.barrier();
            team.for_each(width, [&](int lane) { sums[lane] = sums[width + lane] = 0; });
            for (int k = phase.mu.first; k < phase.mu.end(); ++k) {
                const MuNode node = phase.node(s, k);
                team.for_each(width, [&](int lane) {
                    const int i = phase.v.first + lane;
                    double gain = 0;
                    for (int up = 0; up < 2; ++up)
                        for (int right = 0; right < 2; ++right)
                            if (batch.mu.holds(k - 1 + up) && batch.v.holds(i - 1 + right))
                                gain += (right - 0.5) / kind.dv * batch.flux(n, s, 0, k - 1 + up)[i - 1 + right] +
                                        (up - 0.5) / node.gap[up] * batch.flux(n, s, 1, k - 1 + up)[i - 1 + right];
                    gain /= kind.measure;
                    g[stage.row(phase.layer(s, k), at.index) + lane] += gain / (node.weight * jacobian(kind.v(i)));
                    sums[lane] += gain;
                    sums[width + lane] += node.mu * gain;
                });
            }
            team.barrier();
            if (!team.is_leader()) continue;
            double flux = 0;
            for (int lane = 0; lane < width; ++lane) flux += kind.v(phase.v.first + lane) * sums[lane];
            stage.current_rate[at.index] += kind.charge * kind.measure * flux;
            if (stage.books.data != nullptr) enter_in_books(stage, s, book::dissipation, at, -1, sums);
        }
    });
}

void add_recoils(const Stage& stage, const PointValues& recoils, const double* f, double* g) {
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s)
        add_maxwellian("gk.recoil", stage, s, f, g, book::dissipation, [=] FLUMEN_DEVICE(const Spot& at) {
            const Fluid fluid = Fluid::at(stage, s, at);
            const double momentum = recoils(s, 0, at.index);
            return Injection{fluid.velocity, fluid.temperature, 0, momentum / stage.phase.kinds[s].mass,
                             fluid.velocity * momentum};
        });
}

}  // namespace

Landau::Landau(const Mesh& mesh) : columns_(mesh.split()) {
    std::vector<std::vector<Spot>> spots(mesh.geometry().blocks());
    for (int k = 0; k < mesh.view().planes; ++k)
        for (const int point : mesh.plane(k).active)
            spots[mesh.plane(k).blocks[point]].push_back(mesh.view().spot(k, point));
    for (const auto& own : spots) spots_.emplace_back().upload(own);
}

void Landau::add(const Stage& stage, const double* f, double* g) {
    const PhaseView& phase = stage.phase;
    const exec::Array<Spot>& spots = spots_[stage.block];
    const bool is_lorentz = stage.model.collisions == Collisions::lorentz;
    const int most = std::min(Columns::most_points(phase), stage.mesh.size());
    const std::size_t values = static_cast<std::size_t>(most) * phase.all_species * phase.all_mu * phase.all_v;
    corners_.resize(corner::count * values);
    fluxes_.resize(2 * values);
    if (is_lorentz) recoils_.resize(static_cast<std::size_t>(stage.mesh.size()) * phase.all_species);
    const PointValues recoils{recoils_.data(), stage.mesh.size(), 1};
    for (int first = 0; first < spots.count(); first += most) {
        const Batch batch{stage,
                          spots.data() + first,
                          std::min(most, spots.count() - first),
                          corners_.data(),
                          fluxes_.data(),
                          corners_of(phase.v, phase.all_v),
                          corners_of(phase.mu, phase.all_mu)};
        find_corners(batch, columns_.gather(stage, f, batch.spots, batch.count));
        is_lorentz ? find_lorentz_fluxes(batch, recoils) : find_landau_fluxes(batch);
        add_divergence(batch, g);
    }
    if (is_lorentz) add_recoils(stage, recoils, f, g);
}

}  // namespace flumen::gk
