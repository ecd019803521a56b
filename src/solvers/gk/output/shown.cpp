#include "solvers/gk/output/shown.hpp"

#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {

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
    return fields;
}

std::vector<double> find_shown_fields(Plasma& plasma, const Mesh& mesh, bool only_trapped) {
    const Stage& stage = plasma.stage();
    const double* f = plasma.f();
    const std::ptrdiff_t size = stage.mesh.size();
    exec::Array<double> storage;
    storage.assign_bytes((shown_potentials + shown_moments * stage.phase.all_species) * size, 0);
    const PointValues potentials{storage.data(), size, shown_potentials};
    const PointValues moments{storage.data() + shown_potentials * size, size, shown_moments};
    const bool leads = mesh.split().leads_planes();
    for_each_point("gk.shown", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        const auto value = [&](int which) { return stage.fields(0, which, at.index); };
        const Real4 values{value(field::potential), value(field::a),
                           value(field::a_rate) + value(field::collisional_a_rate), value(field::b)};
        for (int n = 0; leads && n < shown_potentials; ++n) potentials(0, n, at.index) = values[n];

        const Metric& metric = stage.mesh.metrics[at.table];
        const double well = stage.mesh.places[at.table].largest_field - stage.mesh.places[at.table].field;
        for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s) {
            const SpeciesView& kind = stage.phase.kinds[s];
            const Jacobian jacobian = Jacobian::of(metric, kind, stage.model.delta);
            Vec<double, shown_moments> sums{};
            for (int k = stage.phase.mu.first; k < stage.phase.mu.end(); ++k) {
                const MuNode& node = stage.phase.node(s, k);
                const double* row = f + stage.row(stage.phase.layer(s, k), at.index);
                const double perpendicular = node.mu * metric.field;
                const double turning = std::sqrt(larger(0.0, 2 * node.mu * well / kind.mass));
                for (int lane = 0; lane < stage.phase.v.count; ++lane) {
                    const double v = kind.v(stage.phase.v.first + lane);
                    const double parallel = kind.mass / 2 * v * v;
                    const double drift = (2 * parallel + perpendicular) / kind.charge;
                    const double trapped =
                        larger(0.0, smaller(turning, v + kind.dv / 2) - larger(-turning, v - kind.dv / 2)) / kind.dv;
                    const double part =
                        kind.measure * node.weight * jacobian(v) * row[lane] * (only_trapped ? trapped : 1);
                    const Vec<double, shown_moments> factors{1,
                                                             v,
                                                             parallel,
                                                             perpendicular,
                                                             v * parallel,
                                                             v * perpendicular,
                                                             drift * parallel,
                                                             drift * perpendicular};
                    FLUMEN_UNROLL
                    for (int n = 0; n < shown_moments; ++n) sums[n] += factors[n] * part;
                }
            }
            for (int n = 0; n < shown_moments; ++n) moments(s, n, at.index) = sums[n];
        }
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
        const Real4 factors{1, 1, model.species[s].view.mass / 2, mesh.plane(at.plane).metrics[at.point].field};
        for (int which = 0; which < 4; ++which) values.push_back(factors[which] * fetch(stage.moments, s, which));
    }
    return values;
}

}  // namespace flumen::gk
