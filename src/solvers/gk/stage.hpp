// All that the kernels of one Runge-Kutta stage read, but for f itself.
#pragma once

#include "comm/exact_sum.hpp"
#include "solvers/gk/coefficients.hpp"
#include "solvers/gk/mesh/spectrum.hpp"
#include "solvers/gk/mesh/stencils.hpp"
#include "solvers/gk/mesh/view.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {

/// A rank's part of velocity space. f is stored as [species][mu][plane][point][v]; a layer is one species and mu.
/// In moments, a species is one layer, and its whole spectrum stands in the place of v.
struct PhaseView {
    Range species;
    Range mu;
    Range v;
    int all_species;
    int all_mu;
    int all_v;
    const SpeciesView* kinds;
    const MuNode* nodes;
    Spectrum spectrum;

    FLUMEN_INLINE int layers() const { return species.count * mu.count; }
    FLUMEN_INLINE int layer(int s, int k) const { return (s - species.first) * mu.count + k - mu.first; }
    FLUMEN_INLINE const MuNode& node(int s, int k) const { return nodes[s * all_mu + k]; }
    /// One rank speaks for each species at each point.
    FLUMEN_INLINE bool leads_species() const { return mu.first == 0 && v.first == 0; }
};

/// Arrays of [group][quantity][plane][point].
struct PointValues {
    double* data = nullptr;
    std::ptrdiff_t size = 0;
    int quantities = 0;

    FLUMEN_INLINE double* operator()(int group, int quantity) const {
        return data + (group * quantities + quantity) * size;
    }
    FLUMEN_INLINE double& operator()(int group, int quantity, int index) const {
        return (*this)(group, quantity)[index];
    }
};

namespace moment {
/// The integrals of f times 1, v, v^2 and mu, and of v df/dv.
enum : int { density, flux, v_squared, mu, response, basic };
/// For LBD, sums over the faces in v of f, and of df/dv, times powers of v; and those of `lbd_mu_weights`.
enum : int { face_0 = basic, face_1, face_2, slope_0, slope_1, slope_2, slope_3, mu_drag, mu_spread, with_lbd };
}  // namespace moment

namespace field {
/// The fluctuating part of H is q potential + mu b - m drift_energy. These four have slopes.
enum : int { potential, a, b, drift_energy, sloped };
/// dA/dt, in the Runge-Kutta stages and in the split collisions.
enum : int { a_rate = sloped, collisional_a_rate, count };
}  // namespace field

namespace friction {
/// All collisions of a species together are div_w[(rate w - drift b) f + diffusion grad_w f]. BGK has only the rate;
/// the operators of Lorentz and Landau keep a bound on their diffusion here.
/// The other two, for lbd.hpp, are 1 / T: now, and a stage ago, as the present moments were weighted.
enum : int { rate, drift, diffusion, coldness, last_coldness, count };
}  // namespace friction

namespace book {
/// What changes the contents: a term brings them or takes them.
enum Term : int { source, reactions, boundary, buffer, dissipation, terms, none = terms };
enum Content : int { particles, energy, contents };
FLUMEN_INLINE bool brings(Term term) { return term <= reactions; }
FLUMEN_INLINE int entry(int species, Term term, Content content) {
    return (species * terms + term) * contents + content;
}
}  // namespace book

struct FieldSlopes {
    Vec<Real3, field::sloped> slope;  // along x, y and b
    Vec<Ring, field::sloped> bracket;
};

struct Stage {
    MeshView mesh;
    PhaseView phase;
    Coefficients model;
    PointValues moments;    // by species
    PointValues frictions;  // by species
    PointValues fields;
    const FieldSlopes* slopes;
    const double* wave_rates;  // at which the errors of the maps could make the shortest waves grow
    double* current_rate;      // the sum over the species of q times the integral of v g
    comm::ExactSumView books;  // null in all stages but one
    int block = 0;             // see blocks.hpp

    FLUMEN_INLINE std::ptrdiff_t layer_size() const { return std::ptrdiff_t{mesh.size()} * phase.v.count; }
    FLUMEN_INLINE std::ptrdiff_t row(int layer, int index) const {
        return layer * layer_size() + std::ptrdiff_t{index} * phase.v.count;
    }
    /// The part of H that depends neither on v nor on mu.
    FLUMEN_INLINE double potential_energy(const SpeciesView& kind, int index) const {
        return kind.charge * fields(0, field::potential, index) - kind.mass * fields(0, field::drift_energy, index);
    }
    /// The factor on mu in H.
    FLUMEN_INLINE double whole_field(const Spot& at) const {
        return mesh.metrics[at.table].field + fields(0, field::b, at.index);
    }
};

/// J = field + twist v.
struct Jacobian {
    double field;
    double twist;

    FLUMEN_INLINE static Jacobian of(const Metric& metric, const SpeciesView& kind, double delta) {
        return {metric.field, delta * kind.mass / kind.charge * metric.twist};
    }
    FLUMEN_INLINE double operator()(double v) const { return field + twist * v; }
};

/// A species at a point, from its discrete moments.
struct Fluid {
    double density;
    double velocity;
    double temperature;
    double parallel_temperature;
    double perpendicular_temperature;

    /// From the first four moments.
    FLUMEN_INLINE static Fluid of(double mass, double field, const Real4& sums) {
        const double per_particle = 1 / sums[moment::density];
        const double velocity = sums[moment::flux] * per_particle;
        const double parallel = mass * (sums[moment::v_squared] * per_particle - velocity * velocity);
        const double perpendicular = field * sums[moment::mu] * per_particle;
        return {sums[moment::density], velocity, (parallel + 2 * perpendicular) / 3, parallel, perpendicular};
    }
    FLUMEN_INLINE static Fluid at(const Stage& stage, int s, const Spot& spot) {
        const auto sum = [&](int which) { return stage.moments(s, which, spot.index); };
        return of(stage.phase.kinds[s].mass, stage.mesh.metrics[spot.table].field, {sum(0), sum(1), sum(2), sum(3)});
    }
};

}  // namespace flumen::gk
