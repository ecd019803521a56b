#include "solvers/xmhd/equilibrium/perturbation.hpp"

namespace flumen::xmhd {

std::vector<config::Key> Perturbation::keys() {
    std::vector<config::Key> all;
    all.reserve(named_unknowns.size());
    for (const auto& [key, unknown, meaning] : named_unknowns)
        all.push_back({.path = fmt::format("initial.{}", key),
                       .type = config::Type::field,
                       .help = fmt::format("The first perturbation of {}.", unknown),
                       .fallback = "0",
                       .variables = formula_variables,
                       .fixed = true});
    all.push_back({.path = "initial.mode_energy",
                   .help = "In 3D, --from a linear run starts with its equilibrium, and its mode at this energy.",
                   .fallback = "1e-10",
                   .range = {.least = 0},
                   .fixed = true});
    return all;
}

Perturbation::Perturbation(const config::Section& table, const Physics& physics) : keys_(table), physics_(&physics) {
    for (const auto& named : named_unknowns) {
        if (!has_bit(physics.model.solved(), unknown_of(named.key))) continue;
        const auto formula = table.field(named.key);
        if (physics.is_axisymmetric) require_axisymmetric(table, named.key, formula);
        if (!is_zero(formula)) formulas_[named.key] = formula;
    }
}

void Perturbation::add_to(HostVector& state, Projector& project, const Space& space) const {
    const Toroidal& toroidal = space.toroidal();
    const double width = toroidal.period / toroidal.planes;
    for (const auto& [key, formula] : formulas_) {
        const int sets = depends_on(formula, "phi") ? 2 : 1;
        for (int part = 0; part < sets * toroidal.planes; ++part) {
            const int set = part % sets;
            const int plane = part / sets;
            const auto value = [&, &formula = formula](const Patch&, const Sample& sample) {
                const auto at = [&](double phi) {
                    return formula(std::array{sample.at.x, sample.at.z, 0.0, phi}.data());
                };
                if (toroidal.kind != Toroidal::wedges) return at(toroidal.angle[set]);
                constexpr double step = 1e-5;  // of a wedge
                return set == 0 ? at(plane * width)
                                : (at((plane + step) * width) - at((plane - step) * width)) / (2 * step);
            };
            const auto field = project(value, keys_.place(key), physics_->constraints.of(unknown_of(key)));
            state.add(unknown_of(key), set, space.held().select(field, vertex_dofs), plane);
        }
    }
}

}  // namespace flumen::xmhd
