// The first sweep of a stage, in moments. A tile first gathers the parts of couplings.hpp, each moment on its own as
// on the grid, and then joins them in its scratch memory. So other points are read once, whatever the couplings.
#include "solvers/gk/spectral/rate.hpp"

#include "exec/for_each_large_tile.hpp"
#include "solvers/gk/kinetics/book_entry.hpp"
#include "solvers/gk/kinetics/stencil_site.hpp"
#include "solvers/gk/spectral/couplings.hpp"

namespace flumen::gk {
namespace {

/// A tile's values of one species. On a CPU their parts then stay in the first-level cache.
constexpr int tile_values = exec::on_gpu ? 256 : 384;
/// A point's rows of scratch memory are the parts, and then the dissipation with the collisions, for the books.
constexpr int smoothing_row = part::count;
constexpr int rows = part::count + 1;

struct alignas(16) SpeciesSite {
    Vec<double, coupling::count> couplings;
    Damping damping;

    FLUMEN_KERNEL double operator()(int which) const { return couplings[which]; }
};

struct Job {
    Stage stage;
    PlaneStack f;
    double* g;
    Terms terms;
    Tiling tiling;
};

FLUMEN_KERNEL void prepare_species(const Job& job, int s, const SpeciesView& kind, const Spot& at, SpeciesSite& site) {
    const auto set = [&](int which, double value) { site.couplings[which] = value; };
    site.damping = Damping::at(job.stage, at, kind);
    find_lbd_couplings(job.stage, s, kind, at.index, job.terms.lbd, set);
    if (job.terms.motion) find_couplings(job.stage, at, kind, set);
}

struct Planes {
    const double* own;
    Vec<const double*, 4> landings;
};

template <class Lanes>
FLUMEN_KERNEL Rung rung_at(const Spectrum& spectrum, const double* row, const Lanes& lanes, Lane lane) {
    return Rung::of([&](int which) { return lanes.within(spectrum[which])[lane]; },
                    [&](int p, int j) { return lanes.within(row + j * spectrum.hermite + p)[lane]; });
}

template <class Lanes>
FLUMEN_KERNEL void gather_parts(const Spectrum& spectrum, const Planes& planes, const StencilSite& site,
                                const SpeciesSite& c, double thermal_speed, const Lanes& lanes, double* parts) {
    using Read = decltype(lanes.read(nullptr));
    const std::ptrdiff_t width = spectrum.size();
    const double* row = planes.own + site.spot.point * width;
    const Read f = lanes.read(row);
    typename Lanes::Values slopes;
    typename Lanes::Values fourths;
    site.along_field(planes.landings, width, lanes, f, slopes, fourths);
    Vec<Read, plane_stencil_size> around;
    FLUMEN_UNROLL
    for (int n = 0; n < plane_stencil_size; ++n) around[n] = lanes.read(planes.own + site.stencil[n] * width);
    lanes.each([&](Lane lane) {
        const auto at = [&](int n) { return around[n][lane]; };
        const Rung rung = rung_at(spectrum, row, lanes, lane);
        const Real4 drifts = drift_parts(c, at);
        const Real4 forces = rung.forces(c, lanes.within(spectrum[ladder::j_above])[lane]);
        FLUMEN_UNROLL
        for (int k = 0; k < part::count; ++k)
            lanes.within(parts + k * width)[lane] =
                drifts[k] + forces[k] + c(coupling::speed + 2 * part::count + k) * slopes[lane];
        lanes.within(parts + smoothing_row * width)[lane] =
            c.damping.in_plane(f[lane], at) -
            thermal_speed * typical_speed(lanes.within(spectrum[ladder::root])[lane]) * fourths[lane] + rung.lbd(c) -
            c(coupling::top_damping) * lanes.within(spectrum[ladder::damping])[lane] * f[lane];
    });
}

/// Split collisions have no parts.
template <class Lanes>
FLUMEN_KERNEL void collide(const Spectrum& spectrum, const double* row, const SpeciesSite& c, const Lanes& lanes,
                           double* parts) {
    lanes.each([&](Lane lane) {
        FLUMEN_UNROLL
        for (int k = 0; k < part::count; ++k) lanes.within(parts + k * spectrum.size())[lane] = 0;
        lanes.within(parts + smoothing_row * spectrum.size())[lane] = rung_at(spectrum, row, lanes, lane).lbd(c);
    });
}

/// The rows lie side by side, so each has finite numbers beyond its ends.
template <class Place>
FLUMEN_KERNEL double rate_at(const Spectrum& spectrum, const double* parts, const Place& at) {
    const auto value = [&](int k, int p, int j) { return at(parts + k * spectrum.size() + j * spectrum.hermite + p); };
    return join_parts([&](int which) { return at(spectrum[which]); }, value) + value(smoothing_row, 0, 0);
}

FLUMEN_KERNEL void finish_site(const Stage& stage, int s, const SpeciesView& kind, const Spot& at, bool is_buffer,
                               const double* parts) {
    const Spectrum& spectrum = stage.phase.spectrum;
    stage.current_rate[at.index] +=
        kind.charge * kind.thermal_speed * rate_at(spectrum, parts, [](const double* row) { return row[1]; });
    if (stage.books.data == nullptr) return;
    const Expansion<> smoothing(spectrum, kind, stage.mesh.metrics[at.table].field,
                                parts + smoothing_row * spectrum.size());
    enter_in_books(stage, s, is_buffer ? book::buffer : book::dissipation, at,
                   {-smoothing.moment(0, 0), -smoothing.moment(2, 0), -smoothing.moment(0, 1)});
}

// The species share a tile's stencils, and find its fields in the cache.
template <int width>
void launch(Job job) {
    const int lanes = job.stage.phase.v.count;
    const int species = job.stage.phase.species.count;
    job.tiling.shorten(std::min(tile_values / lanes, 32 / species));
    const int length = job.tiling.length;
    const int parts_a_site = rows * lanes;
    const int doubles = length * (parts_a_site + doubles_in<StencilSite> + species * doubles_in<SpeciesSite>)+1;
    exec::for_each_large_tile<512>(
        "gk.spectral_rate", job.tiling.tiles(), {doubles, length * lanes / width},
        [=] FLUMEN_DEVICE(const exec::Team& team) {
            const Stage& stage = job.stage;
            const Spectrum spectrum = stage.phase.spectrum;
            const int count = job.tiling.count(stage.mesh, team.tile);
            if (count <= 0) return;
            const int plane = job.tiling.plane(team.tile);
            double* parts = team.scratch;
            auto* sites = reinterpret_cast<StencilSite*>(parts + (length * parts_a_site + 1) / 2 * 2);
            auto* own_sites = reinterpret_cast<SpeciesSite*>(sites + length);
            // One loop, so that a GPU prepares these side by side.
            team.for_each((species + 1) * length, [&](int item) {
                const int layer = item / length;
                const int n = item % length;
                if (n >= count) return;
                const Spot at = job.tiling.spot(stage.mesh, team.tile, n);
                if (layer < species) {
                    const int s = stage.phase.species.first + layer;
                    prepare_species(job, s, stage.phase.kinds[s], at, own_sites[item]);
                } else {
                    sites[n].spot = at;
                    if (job.terms.motion) sites[n].prepare(stage, at);
                }
            });
            for (int layer = 0; layer < species; ++layer) {
                const int s = stage.phase.species.first + layer;
                const SpeciesView kind = stage.phase.kinds[s];
                const SpeciesSite* own = own_sites + layer * length;
                Planes planes{job.f(layer, plane), {}};
                for (int n = 0; n < 4; ++n) planes.landings[n] = job.f(layer, plane + plane_offset(n));
                team.barrier();
                for_each_piece<width>(team, count, lanes, [&](int n, const PieceOf<width>& piece) {
                    piece.prefetch(job.g + stage.row(layer, sites[n].spot.index));
                    if (job.terms.motion)
                        gather_parts(spectrum, planes, sites[n], own[n], kind.thermal_speed, piece,
                                     parts + n * parts_a_site);
                    else
                        collide(spectrum, planes.own + std::ptrdiff_t{sites[n].spot.point} * lanes, own[n], piece,
                                parts + n * parts_a_site);
                });
                team.barrier();
                for_each_piece<width>(team, count, lanes, [&](int n, const PieceOf<width>& piece) {
                    piece.write(job.g + stage.row(layer, sites[n].spot.index), [&](Lane lane) {
                        return rate_at(spectrum, parts + n * parts_a_site,
                                       [&](const double* row) { return piece.within(row)[lane]; });
                    });
                });
                team.for_each(count, [&](int n) {
                    finish_site(stage, s, kind, sites[n].spot, own[n].damping.buffer > 0, parts + n * parts_a_site);
                });
            }
        });
}

}  // namespace

void find_spectral_rate(const Stage& stage, const PlaneStack& f, double* g, Terms terms) {
    const Job job{stage, f, g, terms, {stage.mesh, stage.mesh.active, stage.phase.v.count}};
    with_width(stage.phase.v.count, [&](auto width) { launch<decltype(width)::value>(job); });
}

}  // namespace flumen::gk
