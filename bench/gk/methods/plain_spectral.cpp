#include "exec/timers.hpp"
#include "plain_loops.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"
#include "solvers/gk/spectral/couplings.hpp"

namespace flumen::gk {
namespace {

using namespace plain;

/// All is zero at the points that do not evolve.
struct Work {
    Spectrum spectrum;
    Factors factors;
    Factors couplings;
    Vec<Layer, part::count> parts;
    Layer f;

    /// The nearest lane where there is none.
    FLUMEN_INLINE int lane_near(int lane, int p, int j) const {
        return larger(0, smaller(lane + j * spectrum.hermite + p, spectrum.size() - 1));
    }
    FLUMEN_INLINE Rung rung(int lane, int index) const {
        return Rung::of([&](int which) { return spectrum[which][lane]; },
                        [&](int p, int j) { return f[lane_near(lane, p, j)][index]; });
    }
};

/// One point's couplings, or its moments.
struct AtPoint {
    const double* first;
    std::ptrdiff_t points;

    FLUMEN_INLINE AtPoint(const double* data, std::ptrdiff_t size, int index) : first(data + index), points(size) {}
    FLUMEN_INLINE double operator[](int which) const { return first[which * points]; }
    FLUMEN_INLINE double operator()(int which) const { return (*this)[which]; }
};

void find_factors(const Stage& stage, int s, const SpeciesView& kind, Terms terms, const Work& work) {
    for_each_point("plain.couplings", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto set = [&](int which, double value) { work.couplings(which, at.index) = value; };
        find_couplings(stage, at, kind, set);
        find_lbd_couplings(stage, s, kind, at.index, terms.lbd, set);
        set_stencil_factors(stage, kind, at, work.factors);
    });
}

void stream(const Stage& stage, double thermal_speed, Vec<Csr, 4> maps, const Work& work) {
    for_each_slope(
        stage, work.factors, maps, work.f, [=] FLUMEN_DEVICE(int lane, int index, double slope, double damping) {
            FLUMEN_UNROLL
            for (int k = 0; k < part::count; ++k)
                work.parts[k][lane][index] =
                    work.couplings(coupling::speed + 2 * part::count + k, index) * slope -
                    (k == part::plain ? thermal_speed * typical_speed(work.spectrum[ladder::root][lane]) * damping : 0);
        });
}

void drift(const Stage& stage, const int* neighbours, const Work& work) {
    for_each_value("plain.drift", stage, work.f.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const std::ptrdiff_t points = work.f.points;
        const auto stencil = plane_stencil(index, {neighbours[index], neighbours[points + index],
                                                   neighbours[2 * points + index], neighbours[3 * points + index]});
        const auto at = [&](int n) { return work.f[lane][stencil[n]]; };
        Real4 parts = drift_parts(AtPoint(work.couplings.data, points, index), at);
        const Damping damping{work.factors(factor::plane_damping, index), work.factors(factor::buffer, index), 0};
        parts[part::plain] += damping.in_plane(work.f[lane][index], at);
        FLUMEN_UNROLL
        for (int k = 0; k < part::count; ++k) work.parts[k][lane][index] += parts[k];
    });
}

void accelerate(const Stage& stage, const Work& work) {
    for_each_value("plain.accelerate", stage, work.f.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        const AtPoint c(work.couplings.data, work.f.points, index);
        Real4 parts = work.rung(lane, index).forces(c, work.spectrum[ladder::j_above][lane]);
        parts[part::plain] -= c(coupling::top_damping) * work.spectrum[ladder::damping][lane] * work.f[lane][index];
        FLUMEN_UNROLL
        for (int k = 0; k < part::count; ++k) work.parts[k][lane][index] += parts[k];
    });
}

void join(const Stage& stage, const Work& work, Layer g) {
    for_each_value("plain.join", stage, g.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        g[lane][index] =
            join_parts([&](int which) { return work.spectrum[which][lane]; },
                       [&](int k, int p, int j) { return work.parts[k][work.lane_near(lane, p, j)][index]; });
    });
}

void collide(const Stage& stage, const Work& work, Layer g) {
    for_each_value("plain.collide", stage, g.lanes, [=] FLUMEN_DEVICE(int lane, int index) {
        g[lane][index] += work.rung(lane, index).lbd(AtPoint(work.couplings.data, g.points, index));
    });
}

void add_current(const Stage& stage, double weight, Layer g) {
    for_each_value("plain.current", stage, 1,
                   [=] FLUMEN_DEVICE(int, int index) { stage.current_rate[index] += weight * g[1][index]; });
}

void step(const Stage& stage, const SpeciesView& kind, const Update& update, const double* is_active, Layer f,
          Layer base, Layer sum_from, Layer sum, Layer result) {
    const double push = -kind.charge / (kind.thermal_speed * kind.mass);
    const double* a_rate = stage.fields(0, update.a_rate);
    const double* roots = stage.phase.spectrum[ladder::root];
    take_step(stage, update, base, sum_from, sum, result, [=] FLUMEN_DEVICE(int lane, int index) {
        return is_active[index] *
               (result[lane][index] + push * roots[lane] * a_rate[index] * f[larger(lane - 1, 0)][index]);
    });
}

void find_moments(const Stage& stage, int s, const SpeciesView& kind, Layer f) {
    for_each_point("plain.moments", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        set_moments(stage, s, at.index,
                    Expansion<AtPoint>(stage.phase.spectrum, kind, stage.mesh.metrics[at.table].field,
                                       AtPoint(f.data, f.points, at.index)));
    });
}

}  // namespace

PlainSpectralSweeps::PlainSpectralSweeps(const Model& model, const Mesh& mesh, Plasma& plasma)
    : PlainSweeps(model, mesh, plasma) {
    couplings_.assign_bytes(static_cast<std::size_t>(mesh.view().size()) * coupling::count, 0);
    parts_.assign_bytes(part::count * plasma.stage().layer_size(), 0);
}

void PlainSpectralSweeps::find_rate(const Stage& stage, int from, int to, Terms terms) {
    const exec::Phase timer("rate");
    const std::ptrdiff_t points = stage.mesh.size();
    Work work{stage.phase.spectrum, {coefficients_.data(), points}, {couplings_.data(), points}, {}, {}};
    for (int k = 0; k < part::count; ++k)
        work.parts[k] = {parts_.data() + k * stage.layer_size(), points, stage.phase.all_v};
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const SpeciesView& kind = kinds_[s];
        work.f = layer_of(stage, plasma_.array(from), s, 0);
        const Layer g = layer_of(stage, plasma_.array(to), s, 0);
        find_factors(stage, s, kind, terms, work);
        stream(stage, kind.thermal_speed, maps(), work);
        drift(stage, neighbours_.data(), work);
        accelerate(stage, work);
        join(stage, work, g);
        collide(stage, work, g);
        add_current(stage, kind.charge * kind.thermal_speed, g);
    }
}

void PlainSpectralSweeps::update(const Stage& stage, const Update& update) {
    const exec::Phase timer("update");
    const double* is_active = coefficients_.data() + std::ptrdiff_t{factor::is_active} * stage.mesh.size();
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const auto layer = [&](int which) { return layer_of(stage, plasma_.array(std::max(which, 0)), s, 0); };
        step(stage, kinds_[s], update, is_active, layer(update.stage), layer(update.base), layer(update.sum_from),
             layer(update.sum), layer(update.result));
        find_moments(stage, s, kinds_[s], layer(update.result));
    }
}

}  // namespace flumen::gk
