#include "solvers/gk/output/shown.hpp"

#include "solvers/gk/blocks.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

using Shown = Vec<double, shown_moments>;

/// From `integral(a, b)`, which is that of f v^a mu^b.
template <class Integral>
FLUMEN_INLINE Shown shown_of(const SpeciesView& kind, double field, const Integral& integral) {
    const double half = kind.mass / 2;
    const double mixed = half * field * integral(2, 1);
    return {integral(0, 0),
            integral(1, 0),
            half * integral(2, 0),
            field * integral(0, 1),
            half * integral(3, 0),
            field * integral(1, 1),
            (2 * half * half * integral(4, 0) + mixed) / kind.charge,
            (2 * mixed + field * field * integral(0, 2)) / kind.charge};
}

FLUMEN_INLINE void add_particles(Shown& sums, const SpeciesView& kind, double field, double v, double mu,
                                 double count) {
    const Vec<double, 5> in_v{1, v, v * v, v * v * v, v * v * v * v};
    const Real3 in_mu{1, mu, mu * mu};
    const Shown factors = shown_of(kind, field, [&](int a, int b) { return in_v[a] * in_mu[b]; });
    FLUMEN_UNROLL
    for (int n = 0; n < shown_moments; ++n) sums[n] += factors[n] * count;
}

/// `well` is the largest B on the surface less that here; negative to take all particles.
FLUMEN_INLINE Shown on_grid(const Stage& stage, int s, const Spot& at, const double* f, double well) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const Jacobian jacobian = Jacobian::of(stage.mesh.metrics[at.table], kind, stage.model.delta);
    Shown sums{};
    for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
        const MuNode& node = stage.phase.node(s, k);
        const double* row = f + stage.row(stage.phase.layer(s, k), at.index);
        const double turning = std::sqrt(larger(0.0, 2 * node.mu * well / kind.mass));
        for (int lane = 0; lane < stage.phase.v.count; ++lane) {
            const double v = kind.v(stage.phase.v.first + lane);
            const double trapped =
                larger(0.0, smaller(turning, v + kind.dv / 2) - larger(-turning, v - kind.dv / 2)) / kind.dv;
            add_particles(sums, kind, jacobian.field, v, node.mu,
                          kind.measure * node.weight * jacobian(v) * row[lane] * (well >= 0 ? trapped : 1));
        }
    }
    return sums;
}

/// The trapped particles are integrated by the midpoint rule, in sqrt(y) and s.
FLUMEN_INLINE Shown in_moments(const Stage& stage, int s, const Spot& at, const double* f, double well) {
    const SpeciesView& kind = stage.phase.kinds[s];
    const double field = stage.mesh.metrics[at.table].field;
    const Expansion<> series(stage.phase.spectrum, kind, field, f + stage.row(stage.phase.layer(s, 0), at.index));
    if (well < 0) return shown_of(kind, field, [&](int a, int b) { return series.moment(a, b); });
    constexpr int nodes = 24;
    constexpr double root_step = 6.0 / nodes;
    Shown sums{};
    for (int k = 0; k < nodes; ++k) {
        const double root = (k + 0.5) * root_step;
        const double mu = series.mu_scale * root * root;
        const double dv = 2 * smaller(std::sqrt(2 * mu * well / kind.mass), 8 * series.speed) / nodes;
        const double measure = 2 * std::numbers::pi * field / kind.mass * dv * 2 * series.mu_scale * root * root_step;
        for (int i = 0; i < nodes; ++i) {
            const double v = (i + 0.5 - nodes / 2.0) * dv;
            add_particles(sums, kind, field, v, mu, measure * series.at(v, mu));
        }
    }
    return sums;
}

void find_moments(const Stage& stage, const double* f, bool only_trapped, const PointValues& moments) {
    for_each_point("gk.shown_moments", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const Place& place = stage.mesh.places[at.table];
        const double well = only_trapped ? larger(0.0, place.largest_field - place.field) : -1;
        for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s) {
            Shown sums;
            if (stage.phase.spectrum.is_used())
                sums = in_moments(stage, s, at, f, well);
            else
                sums = on_grid(stage, s, at, f, well);
            for (int n = 0; n < shown_moments; ++n) moments(s, n, at.index) = sums[n];
        }
    });
}

}  // namespace

std::vector<exec::FieldInfo> shown_fields(const Model& model, int moments) {
    std::vector<exec::FieldInfo> fields{
        {"potential", "T0/e"}, {"A_parallel", "rho0 B0"}, {"A_parallel_rate", "rho0 B0 c0/L0"}, {"B_parallel", "B0"}};
    const exec::FieldInfo of_species[shown_moments] = {{"density", "n0"},
                                                       {"flux", "n0 c0"},
                                                       {"parallel_energy", "n0 T0"},
                                                       {"perpendicular_energy", "n0 T0"},
                                                       {"parallel_energy_flux", "n0 T0 c0"},
                                                       {"perpendicular_energy_flux", "n0 T0 c0"},
                                                       {"parallel_energy_drift", "n0 T0^2/e"},
                                                       {"perpendicular_energy_drift", "n0 T0^2/e"}};
    for (const Species& one : model.species)
        for (int n = 0; n < moments; ++n) fields.push_back({one.name + "_" + of_species[n].name, of_species[n].unit});
    if (model.gas) fields.push_back({"neutrals_density", "n0"});
    return fields;
}

std::vector<double> find_shown_fields(Plasma& plasma, const Mesh& mesh, bool only_trapped) {
    const Stage& stage = plasma.stage();
    const std::ptrdiff_t size = stage.mesh.size();
    const std::ptrdiff_t without_atoms = (shown_potentials + shown_moments * stage.phase.all_species) * size;
    const double* atoms = plasma.neutrals() != nullptr ? plasma.neutrals()->density() : nullptr;
    exec::Array<double> storage;
    storage.assign_bytes(without_atoms + (atoms != nullptr ? size : 0), 0);
    double* shown = storage.data();
    for (const Stage& block : blocks_of(stage, mesh))
        find_moments(block, plasma.f(), only_trapped, {shown + shown_potentials * size, size, shown_moments});
    if (mesh.split().leads_planes())
        for_each_point("gk.shown", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
            const auto value = [&](int which) { return stage.fields(0, which, at.index); };
            const Real4 values{value(field::potential), value(field::a),
                               value(field::a_rate) + value(field::collisional_a_rate), value(field::b)};
            for (int n = 0; n < shown_potentials; ++n) shown[n * size + at.index] = values[n];
            if (atoms != nullptr) shown[without_atoms + at.index] = atoms[at.index];
        });
    auto values = storage.download();
    sum_on_host(mesh.split().same_planes(), values);
    return values;
}

std::vector<double> values_at(const Plasma& plasma, const Model& model, const Mesh& mesh, const Spot& at) {
    const Stage& stage = plasma.stage();
    const auto fetch = [&](const PointValues& from, int group, int which) {
        double value = 0;
        exec::download(&value, from(group, which) + at.index, sizeof value);
        return value;
    };
    const auto potential = [&](int which) { return fetch(stage.fields, 0, which); };
    std::vector<double> values{potential(field::potential), potential(field::a),
                               potential(field::a_rate) + potential(field::collisional_a_rate), potential(field::b)};
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const Real4 factors{1, 1, model.species[s].mass / 2, mesh.plane(at.plane).metrics[at.point].field};
        for (int which = 0; which < 4; ++which) values.push_back(factors[which] * fetch(stage.moments, s, which));
    }
    if (plasma.neutrals() != nullptr)
        exec::download(&values.emplace_back(), plasma.neutrals()->density() + at.index, sizeof(double));
    return values;
}

}  // namespace flumen::gk
