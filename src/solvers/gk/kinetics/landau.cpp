// The weak form, with the gradients at the corners between four nodes:
//     d/dt integral(h f) = -sum over the corners of (flux_v dh/dv + flux_mu dh/dmu).
// Those differences are exact for 1, v and the energy, and each pair of corners acts alike on both, so all three are
// conserved to round-off. It is f over its Maxwellian that is differenced, so a Maxwellian is steady on any grid.
#include "solvers/gk/kinetics/landau.hpp"

#include "exec/for_each_in_box.hpp"
#include "solvers/gk/kinetics/encounter.hpp"
#include "solvers/gk/kinetics/landau_kernel.hpp"
#include "solvers/gk/kinetics/maxwellian.hpp"

namespace flumen::gk {
namespace {

namespace corner {
/// f, df/dv / m and df/dmu / 2B, each times the corner's share of an integral.
enum : int { value, by_v, by_mu, count };
}  // namespace corner

/// The corners that touch the nodes `own`, of `all`.
Range corners_of(Range own, int all) {
    const int first = std::max(own.first - 1, 0);
    return {first, std::min(own.end(), all - 1) - first};
}

/// Some points, with all their velocities.
struct Batch {
    Stage stage;
    const Spot* spots;
    int count;
    double* corners;  // [point][species][quantity][mu][v]
    double* fluxes;   // [point][species][in v, in mu][mu][v]
    Range v;          // this rank's corners
    Range mu;

    FLUMEN_INLINE int offset(int n, int s, int quantities, int which, int k) const {
        return (((n * stage.phase.all_species + s) * quantities + which) * stage.phase.all_mu + k) * stage.phase.all_v;
    }
    FLUMEN_INLINE double* row(int n, int s, int which, int k) const {
        return corners + offset(n, s, corner::count, which, k);
    }
    FLUMEN_INLINE double* flux(int n, int s, int direction, int k) const {
        return fluxes + offset(n, s, 2, direction, k);
    }
    FLUMEN_INLINE double field(int n) const { return stage.mesh.metrics[spots[n].table].field; }
    FLUMEN_INLINE double radius(int n, int s, int k) const { return corner_radius(stage.phase, s, k, field(n)); }
};

FLUMEN_INLINE double corner_v(const SpeciesView& kind, int i) { return kind.v(i) + kind.dv / 2; }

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

/// Adds to `sums` what a row of another species' corners does to a row of this rank's.
template <class Tensor>
FLUMEN_KERNEL void add_row(const exec::Team& team, const Batch& batch, int n, int s, int k, int other, int other_k,
                           double strength, double* sums, const Tensor& tensor_of) {
    const SpeciesView kind = batch.stage.phase.kinds[s];
    const SpeciesView partner = batch.stage.phase.kinds[other];
    const Range v = batch.v;
    const double* value = batch.row(n, s, corner::value, k) + v.first;
    const double* by_v = batch.row(n, s, corner::by_v, k) + v.first;
    const double* by_mu = batch.row(n, s, corner::by_mu, k) + v.first;
    for_each_row(team, 1, v.count, [&](int, const Lanes& lanes) {
        Lanes::Values in_v;
        Lanes::Values in_mu;
        lanes.each([&](Lane lane) { in_v[lane] = in_mu[lane] = 0; });
        for (int j = 0; j + 1 < batch.stage.phase.all_v; ++j) {
            const double other_value = batch.row(n, other, corner::value, other_k)[j];
            const double other_by_v = batch.row(n, other, corner::by_v, other_k)[j];
            const double other_by_mu = batch.row(n, other, corner::by_mu, other_k)[j];
            const double other_v = corner_v(partner, j);
            lanes.each([&](Lane lane) {
                const double d = corner_v(kind, v.first + lane) - other_v;
                const RingTensor tensor = tensor_of(d, v.first + lane - j);
                const double own = other_value * by_mu[lane];
                const double others = value[lane] * other_by_mu;
                const double along = other_value * by_v[lane] - value[lane] * other_by_v - d * (own + others);
                const double push = tensor.along * along + tensor.mixed * (own - others);
                in_v[lane] += push;
                in_mu[lane] += tensor.mixed * along + tensor.across * (own - others) - d * push;
            });
        }
        lanes.each([&](Lane lane) {
            sums[lane] += strength * in_v[lane];
            sums[v.count + lane] += strength * in_mu[lane];
        });
    });
}

// A team takes a row of corners. Within a species the tensor depends on v only by the difference, so it is tabulated.
void find_landau_fluxes(const Batch& batch) {
    const PhaseView phase = batch.stage.phase;
    const int differences = 2 * phase.all_v;
    const exec::TileShape shape{2 * batch.v.count + 3 * differences, std::min(256, (batch.v.count + 31) / 32 * 32)};
    exec::for_each_tile(
        "gk.landau", batch.count * phase.species.count * batch.mu.count, shape,
        [=] FLUMEN_DEVICE(const exec::Team& team) {
            const int k = batch.mu.first + team.tile % batch.mu.count;
            const int s = phase.species.first + team.tile / batch.mu.count % phase.species.count;
            const int n = team.tile / batch.mu.count / phase.species.count;
            const double dv = phase.kinds[s].dv;
            const double a = batch.radius(n, s, k);
            double* sums = team.scratch;
            double* table = sums + 2 * batch.v.count + phase.all_v;  // at no difference
            team.for_each(2 * batch.v.count, [&](int i) { sums[i] = 0; });
            for (int other = 0; other < phase.all_species; ++other) {
                const double strength = landau_strength(batch.stage, s, other, batch.spots[n]);
                const double least_gap = 0.2 * smaller(dv, phase.kinds[other].dv);
                for (int other_k = 0; other_k + 1 < phase.all_mu; ++other_k) {
                    const double other_a = batch.radius(n, other, other_k);
                    team.barrier();
                    if (other != s) {
                        add_row(team, batch, n, s, k, other, other_k, strength, sums,
                                [&](double d, int) { return RingTensor::between(d, a, other_a, least_gap); });
                        continue;
                    }
                    team.for_each(differences, [&](int i) {
                        const int cells = i - phase.all_v;
                        const RingTensor tensor = RingTensor::between(cells * dv, a, other_a, least_gap);
                        table[cells] = tensor.along;
                        table[differences + cells] = tensor.mixed;
                        table[2 * differences + cells] = tensor.across;
                    });
                    team.barrier();
                    add_row(team, batch, n, s, k, other, other_k, strength, sums, [&](double, int cells) {
                        return RingTensor{table[cells], table[differences + cells], table[2 * differences + cells]};
                    });
                }
            }
            team.barrier();
            team.for_each(batch.v.count, [&](int i) {
                batch.flux(n, s, 0, k)[batch.v.first + i] = sums[i] / phase.kinds[s].mass;
                batch.flux(n, s, 1, k)[batch.v.first + i] = sums[batch.v.count + i] / (2 * batch.field(n));
            });
        });
}

/// Landau's operator, if the ions are heavy and cold: it turns an electron's velocity in their frame.
struct Scattering {
    double strength;  // times the ions' density, over the electrons' mass
    double velocity;

    FLUMEN_INLINE static Scattering of(const Batch& batch, int n, int s, int ions) {
        const Fluid fluid = Fluid::at(batch.stage, ions, batch.spots[n]);
        return {landau_strength(batch.stage, s, ions, batch.spots[n]) * fluid.density / batch.stage.phase.kinds[s].mass,
                fluid.velocity};
    }
    FLUMEN_INLINE Vec<double, 2> flux(const Batch& batch, int n, int s, int k, int i, double a) const {
        const SpeciesView& kind = batch.stage.phase.kinds[s];
        const double d = corner_v(kind, i) - velocity;
        const double square = d * d + a * a;
        const double in_v = strength * a * a / (square * std::sqrt(square)) *
                            (batch.row(n, s, corner::by_v, k)[i] - 2 * d * batch.row(n, s, corner::by_mu, k)[i]);
        return {in_v, -kind.mass * d / batch.field(n) * in_v};
    }
};

/// `recoils` gets the momentum that each species of ions takes up. A team takes a point.
void find_lorentz_fluxes(const Batch& batch, const PointValues& recoils) {
    const PhaseView phase = batch.stage.phase;
    const int width = phase.all_v - 1;
    exec::for_each_tile("gk.lorentz", batch.count, {width, 64}, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int n = team.tile;
        team.for_each(batch.offset(1, 0, 2, 0, 0), [&](int i) { batch.flux(n, 0, 0, 0)[i] = 0; });
        for (int ions = 0; ions < phase.all_species; ++ions) {
            team.barrier();
            team.for_each(width, [&](int i) { team.scratch[i] = 0; });
            for (int s = 0; s < phase.all_species; ++s) {
                if (!scatters_on(phase.kinds[s], phase.kinds[ions])) continue;
                const Scattering scattering = Scattering::of(batch, n, s, ions);
                for (int k = 0; k + 1 < phase.all_mu; ++k) {
                    const double a = batch.radius(n, s, k);
                    team.for_each(width, [&](int i) {
                        const auto flux = scattering.flux(batch, n, s, k, i, a);
                        batch.flux(n, s, 0, k)[i] += flux[0];
                        batch.flux(n, s, 1, k)[i] += flux[1];
                        team.scratch[i] += phase.kinds[s].mass * flux[0];
                    });
                }
            }
            team.barrier();
            if (!team.is_leader()) continue;
            double momentum = 0;
            for (int i = 0; i < width; ++i) momentum += team.scratch[i];
            recoils(ions, 0, batch.spots[n].index) = momentum;
        }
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
