// The primitives and the scalars, each given by a number, a formula or a table, at the centres of the cells.
#include <algorithm>
#include <cmath>

#include "exec/formula_set.hpp"
#include "solvers/amr/initial/initial_state.hpp"
#include "solvers/amr/initial/magnetic.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {
namespace {

using config::Type;

FLUMEN_INLINE bool must_be_positive(int shown_field) { return shown_field == 0 || shown_field == 4; }

FLUMEN_INLINE bool is_allowed(int shown_field, double value) {
    return std::fabs(value) < exec::infinity && (value > 0 || !must_be_positive(shown_field));
}

class Formulas : public InitialState {
public:
    Formulas(config::Case& settings, const GasModel& model) : model_(model), field_(settings.table("initial"), model) {
        if (!model.has_gas) return;
        const auto initial = settings.table("initial");
        if (model.gravity.has_background()) {
            initial.set_default("density", "\"background_density\"");
            initial.set_default("pressure", "\"background_pressure\"");
        }
        add(initial.field("density"), initial.place("density"));
        for (const auto& part : model.read_vector(initial, "velocity", config::Formula(0)))
            add(part, initial.place("velocity"));
        add(initial.field("pressure"), initial.place("pressure"));
        for (const auto& [table, key] : model.initial_scalars(settings)) add(table.field(key), table.place(key));
    }

    void set(const Mesh& mesh, const GasView& gas) const override {
        if (!gas.exists()) return;
        field_.set(mesh, gas);
        const exec::FormulaView formulas = formulas_.view();
        const int count = formulas_.count();
        const FoundCell bad = find_cell("initial.formulas", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const auto variables = initial_variables(cell.mesh.geometry, gas.strata, cell.key, cell.at());
            Primitive w{};
            bool allowed = true;
            for (int n = 0; n < count; ++n) {
                const double value = formulas(n, variables.items);
                allowed = allowed && is_allowed(n, value);
                if (n < field::gas_count)
                    w[n] = value;
                else
                    gas.fields(gas.first_scalar() + n - field::gas_count, cell.index) = w.density() * value;
            }
            gas.set(cell.index, w);
            return !allowed || gas.gas.signal_rate(gas.primitive(cell.index), {1, 1, 1}) == exec::infinity;
        });
        mesh.ranks().together([&] {
            if (bad.index < 0) return;
            check_at(mesh.geometry(), bad.key, bad.at);
            throw InputError(
                "{} is too small or too large for double precision at {}; in cold, fast flow set hydro.dual_energy = "
                "true",
                places_[4], format_point(bad.position, model_.dimensions));
        });
    }

    void check(const Geometry& geometry) const override {
        const int most = geometry.dimensions == 3 ? 96 : 1024;
        Int3 cells{1, 1, 1};
        for (int axis = 0; axis < geometry.dimensions; ++axis) cells[axis] = geometry.roots[axis] * geometry.block();
        const auto step = [&](int axis) { return (cells[axis] + most - 1) / most; };
        for (int k = 0; k < cells[2]; k += step(2))
            for (int j = 0; j < cells[1]; j += step(1))
                for (int i = 0; i < cells[0]; i += step(0)) check_at(geometry, {}, {i, j, k});
    }

private:
    void add(const config::Formula& formula, std::string place) {
        formulas_.add(formula);
        places_.push_back(std::move(place));
    }

    void check_at(const Geometry& geometry, const BlockKey& key, const Int3& at) const {
        const auto variables = initial_variables(geometry, model_.gravity.host_view(), key, at);
        for (int n = 0; n < formulas_.count(); ++n)
            if (const double value = formulas_.host_view()(n, variables.items); !is_allowed(n, value))
                throw InputError("{} is {} at {}; it must be finite{}", places_[n],
                                 std::isnan(value) ? "NaN" : fmt::format("{:.6g}", value),
                                 format_point(geometry.position(key, at), model_.dimensions),
                                 must_be_positive(n) ? " and positive" : "");
    }

    const GasModel& model_;
    InitialField field_;
    exec::FormulaSet formulas_;
    std::vector<std::string> places_;
};

const InitialStates::Entry<Formulas> formulas{
    "formulas",
    {{.path = "initial.density",
      .type = Type::field,
      .help = "Density; above zero. Default: the background's, if there is one.",
      .unit = "mass/length^3",
      .variables = initial_variable_names(),
      .fixed = true},
     {.path = "initial.velocity",
      .type = Type::field,
      .help = "Velocity along each axis; a 2D case may give a third.",
      .fallback = "[0, 0, 0]",
      .unit = "length/time",
      .shape = config::Shape::list,
      .variables = initial_variable_names(),
      .fixed = true},
     {.path = "initial.pressure",
      .type = Type::field,
      .help = "Pressure; above zero. Default: likewise.",
      .unit = "mass/(length time^2)",
      .variables = initial_variable_names(),
      .fixed = true}}};

}  // namespace
}  // namespace flumen::amr
