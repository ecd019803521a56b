#include "solvers/gk/kinetics/corner_fluxes.hpp"

#include "solvers/gk/kinetics/landau_kernel.hpp"
#include "solvers/gk/kinetics/lanes.hpp"

namespace flumen::gk {
namespace {

/// On a CPU, the remainder of a short vector loop would cost more than all the rest.
int in_whole_pieces(int lanes) { return exec::on_gpu ? lanes : (lanes + 7) / 8 * 8; }

/// A row of this rank's corners, in a team's scratch memory.
struct OwnRow {
    enum : int { v = corner::count, flux_v, flux_mu, quantities };

    double* scratch;
    int width;

    FLUMEN_KERNEL double* operator[](int which) const { return scratch + which * width; }
};

/// Adds what a row of partners does to `row`. `tensor_of(lanes, lane, d, j)` is that with partner j.
template <class Tensor>
FLUMEN_KERNEL void add_row(const exec::Team& team, const Batch& batch, int n, int other, int other_k, double strength,
                           const OwnRow& row, const Tensor& tensor_of) {
    const SpeciesView partner = batch.stage.phase.kinds[other];
    const double* other_values = batch.row(n, other, corner::value, other_k);
    const double* others_by_v = batch.row(n, other, corner::by_v, other_k);
    const double* others_by_mu = batch.row(n, other, corner::by_mu, other_k);
    const int partners = batch.stage.phase.all_v - 1;
    for_each_piece<1>(team, 1, row.width, [&](int, const PieceOf<1>& lanes) {
        PieceOf<1>::Values in_v{};
        PieceOf<1>::Values in_mu{};
        for (int j = 0; j < partners; ++j) {
            const double other_value = other_values[j];
            const double other_by_v = others_by_v[j];
            const double other_by_mu = others_by_mu[j];
            const double other_v = corner_v(partner, j);
            lanes.each([&](Lane lane) {
                const auto of = [&](int which) { return lanes.within(row[which])[lane]; };
                const double d = of(OwnRow::v) - other_v;
                const RingTensor tensor = tensor_of(lanes, lane, d, j);
                const double own = other_value * of(corner::by_mu);
                const double others = of(corner::value) * other_by_mu;
                const double along =
                    other_value * of(corner::by_v) - of(corner::value) * other_by_v - d * (own + others);
                const double push = tensor.along * along + tensor.mixed * (own - others);
                in_v[lane] += push;
                in_mu[lane] += tensor.mixed * along + tensor.across * (own - others) - d * push;
            });
        }
        lanes.each([&](Lane lane) {
            lanes.within(row[OwnRow::flux_v])[lane] += strength * in_v[lane];
            lanes.within(row[OwnRow::flux_mu])[lane] += strength * in_mu[lane];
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

}  // namespace

// A team takes a row of corners. Within a species the tensor depends on v only by the difference, so it is tabulated.
void find_landau_fluxes(const Batch& batch) {
    const PhaseView phase = batch.stage.phase;
    const int width = in_whole_pieces(batch.v.count);
    const int differences = in_whole_pieces(width + phase.all_v - 2);
    const exec::TileShape shape{OwnRow::quantities * width + 3 * differences, std::min(256, (width + 31) / 32 * 32)};
    exec::for_each_tile(
        "gk.landau", batch.count * phase.species.count * batch.mu.count, shape,
        [=] FLUMEN_DEVICE(const exec::Team& team) {
            const int k = batch.mu.first + team.tile % batch.mu.count;
            const int s = phase.species.first + team.tile / batch.mu.count % phase.species.count;
            const int n = team.tile / batch.mu.count / phase.species.count;
            const SpeciesView kind = phase.kinds[s];
            const double a = batch.radius(n, s, k);
            const OwnRow row{team.scratch, width};
            double* table = row[OwnRow::quantities];
            const int last = phase.all_v - 2;  // the table starts at the first lane's difference from this partner
            team.for_each(width, [&](int lane) {
                const int i = batch.v.first + smaller(lane, batch.v.count - 1);
                FLUMEN_UNROLL
                for (int which = 0; which < corner::count; ++which) row[which][lane] = batch.row(n, s, which, k)[i];
                row[OwnRow::v][lane] = corner_v(kind, i);
                row[OwnRow::flux_v][lane] = row[OwnRow::flux_mu][lane] = 0;
            });
            for (int other = 0; other < phase.all_species; ++other) {
                const double strength = landau_strength(batch.stage, s, other, batch.spots[n]);
                const double least_gap = 0.2 * smaller(kind.dv, phase.kinds[other].dv);
                for (int other_k = 0; other_k + 1 < phase.all_mu; ++other_k) {
                    const double other_a = batch.radius(n, other, other_k);
                    team.barrier();
                    if (other != s) {
                        add_row(team, batch, n, other, other_k, strength, row,
                                [&](const PieceOf<1>&, Lane, double d, int) {
                                    return RingTensor::between(d, a, other_a, least_gap);
                                });
                        continue;
                    }
                    team.for_each(differences, [&](int i) {
                        const RingTensor tensor =
                            RingTensor::between((batch.v.first - last + i) * kind.dv, a, other_a, least_gap);
                        table[i] = tensor.along;
                        table[differences + i] = tensor.mixed;
                        table[2 * differences + i] = tensor.across;
                    });
                    team.barrier();
                    add_row(team, batch, n, other, other_k, strength, row,
                            [&](const PieceOf<1>& lanes, Lane lane, double, int j) {
                                const double* entries = lanes.within(table + last - j);
                                return RingTensor{entries[lane], (entries + differences)[lane],
                                                  (entries + 2 * differences)[lane]};
                            });
                }
            }
            team.barrier();
            team.for_each(batch.v.count, [&](int i) {
                batch.flux(n, s, 0, k)[batch.v.first + i] = row[OwnRow::flux_v][i] / kind.mass;
                batch.flux(n, s, 1, k)[batch.v.first + i] = row[OwnRow::flux_mu][i] / (2 * batch.field(n));
            });
        });
}

// A team takes a point.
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

}  // namespace flumen::gk
