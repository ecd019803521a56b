#include "solvers/amr/hydro/boundary.hpp"

#include "exec/formula_set.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {
namespace {

using config::Type;

class Outflow : public Boundary {
public:
    Outflow(const std::optional<config::Section>& /*entry*/, const GasModel& /*model*/) {}

    void fill(const WallJob& job, Walls walls) const override {
        foreach_wall_cell("boundary.outflow", job, walls, [=] FLUMEN_DEVICE(const WallCell& cell) {
            for (int n = 0; n < job.fields.count; ++n) job.fields(n, cell.index) = job.fields(n, cell.nearest);
        });
    }

    Fold fold() const override { return Fold::nearest; }
};

class Reflecting : public Boundary {
public:
    Reflecting(const std::optional<config::Section>& entry, const GasModel& model)
        : model_(model), field_is_normal_(entry && model.has_field() && entry->text("magnetic") == "normal") {}

    void fill(const WallJob& job, Walls walls) const override {
        const GasView gas = model_.view(job.fields);
        const double along = field_is_normal_ ? -1 : 1;  // the sign that B along the wall and ψ take
        foreach_wall_cell("boundary.reflecting", job, walls, [=] FLUMEN_DEVICE(const WallCell& cell) {
            for (int n = 0; n < job.fields.count; ++n) {
                const bool is_magnetic = n >= field::magnetic && n < gas.flow_count;
                const double sign = n == field::momentum + walls.axis ? -1 : (is_magnetic ? along : 1);
                job.fields(n, cell.index) = sign * job.fields(n, cell.mirror);
            }
            if (!gas.has_field()) return;
            const int lower = field::magnetic + walls.axis;
            job.fields(lower, cell.index) = -along * job.fields(gas.upper_face(walls.axis), cell.mirror);
            job.fields(gas.upper_face(walls.axis), cell.index) = -along * job.fields(lower, cell.mirror);
        });
    }

    Fold fold() const override { return Fold::mirror; }
    bool keeps_field_normal() const override { return field_is_normal_; }

private:
    const GasModel& model_;
    bool field_is_normal_;
};

/// The formulas are those of the primitives, then those of B if there is one, then those of the scalars if given.
struct WallFormulas {
    exec::FormulaView formulas;
    GasView gas;
    double time;

    FLUMEN_KERNEL LocalVariables variables(const WallCell& cell) const {
        return local_variables(cell.geometry, cell.key, cell.at, time, gas, cell.nearest);
    }

    FLUMEN_KERNEL Primitive primitive(const LocalVariables& variables) const {
        Primitive w;
        for (int n = 0; n < field::gas_count; ++n) w[n] = formulas(n, variables.items);
        return w;
    }

    FLUMEN_KERNEL Real3 magnetic(const LocalVariables& variables) const {
        const auto part = [&](int axis) { return formulas(field::magnetic + axis, variables.items); };
        return {part(0), part(1), part(2)};
    }
};

/// The gas beyond the wall is given by formulas.
class Given : public Boundary {
public:
    Given(const std::optional<config::Section>& entry, const GasModel& model) : model_(model) {
        if (!entry) throw InputError("the type \"given\" needs values; name a [[boundary]] that holds them");
        name_ = entry->place("name") + " = \"" + entry->text("name") + "\"";
        formulas_.add(entry->field("density"));
        for (const auto& part :
             model.read_vector(*entry, "velocity", config::Formula("velocity_z", local_variable_names(), {})))
            formulas_.add(part);
        formulas_.add(entry->field("pressure"));
        if (model.has_field())
            for (const auto& part :
                 model.read_vector(*entry, "magnetic_field", config::Formula("magnetic_z", local_variable_names(), {})))
                formulas_.add(part);
        if (!entry->has("scalars")) return;
        for (const auto& scalar : entry->fields("scalars")) formulas_.add(scalar);
        if (entry->fields("scalars").size() != model.scalars.size())
            entry->refuse("scalars", fmt::format("needs one entry for each of {} [[scalar]]{}",
                                                 model.scalars.size() - (model.has_radiation ? 1 : 0),
                                                 model.has_radiation ? ", and then one for ionised" : ""));
    }

    void fill(const WallJob& job, Walls walls) const override {
        const WallFormulas given{formulas_.view(), model_.view(job.fields), job.time};
        const bool sets_scalars = formulas_.count() > given.gas.first_shown_scalar();
        foreach_wall_cell("boundary.given", job, walls, [=] FLUMEN_DEVICE(const WallCell& cell) {
            const auto variables = given.variables(cell);
            const Primitive w = given.primitive(variables);
            if (given.gas.has_field()) {
                for (int n = field::magnetic; n < given.gas.flow_count; ++n) job.fields(n, cell.index) = 0;
                const Real3 b = given.magnetic(variables);
                FLUMEN_UNROLL
                for (int axis = 0; axis < 3; ++axis)
                    job.fields(field::magnetic + axis, cell.index) =
                        job.fields(given.gas.upper_face(axis), cell.index) = b[axis];
            }
            given.gas.set(cell.index, w);
            for (int n = given.gas.first_scalar(), shown = given.gas.first_shown_scalar(); n < job.fields.count;
                 ++n, ++shown)
                job.fields(n, cell.index) = w.density() * (sets_scalars ? given.formulas(shown, variables.items)
                                                                        : given.gas.shown(shown, cell.nearest));
        });
    }

    std::optional<double> signal_rate(const WallJob& job, Walls walls) const override {
        const WallFormulas given{formulas_.view(), model_.view(job.fields), job.time};
        largest_.assign_bytes(1, 0);
        double* largest = largest_.data();
        foreach_wall_cell("boundary.rate", job, walls, [=] FLUMEN_DEVICE(const WallCell& cell) {
            if (!cell.face_on) return;
            const auto variables = given.variables(cell);
            const Primitive w = given.primitive(variables);
            Real3 inverse_spacing = inverse_lengths(cell.geometry, cell.key, cell.inside());
            for (double& inverse : inverse_spacing.items) inverse *= cell.geometry.step_share(cell.key.level);
            exec::atomic_max(largest,
                             given.gas.has_field()
                                 ? amr::signal_rate(given.gas.gas, w, given.magnetic(variables), inverse_spacing)
                                 : given.gas.gas.signal_rate(w, inverse_spacing));
        });
        const double rate = largest_.fetch(0);
        if (rate < exec::infinity) return rate;
        throw InputError(
            "{} gives a density or pressure that is not above zero, or a value that is not finite, at t = {:.6g}",
            name_, job.time);
    }

private:
    const GasModel& model_;
    std::string name_;
    exec::FormulaSet formulas_;
    mutable exec::Array<double> largest_;
};

const Boundaries::Entry<Outflow> outflow{"outflow"};
const Boundaries::Entry<Reflecting> reflecting{
    "reflecting",
    {{.path = "boundary.magnetic",
      .type = Type::choice,
      .help = "reflecting: a perfect conductor, along which B lies, or a wall to which B is normal.",
      .fallback = "\"conducting\"",
      .choices = {"conducting", "normal"}}}};
const Boundaries::Entry<Given> given{
    "given",
    {{.path = "boundary.density",
      .type = Type::field,
      .help = "Density beyond the wall. In these formulas the gas variables are those of the nearest cell inside.",
      .fallback = "\"density\"",
      .unit = "mass/length^3",
      .variables = local_variable_names()},
     {.path = "boundary.velocity",
      .type = Type::field,
      .help = "Velocity beyond the wall.",
      .fallback = R"(["velocity_x", "velocity_y", "velocity_z"])",
      .unit = "length/time",
      .shape = config::Shape::list,
      .variables = local_variable_names()},
     {.path = "boundary.pressure",
      .type = Type::field,
      .help = "Pressure beyond the wall.",
      .fallback = "\"pressure\"",
      .unit = "mass/(length time^2)",
      .variables = local_variable_names()},
     {.path = "boundary.magnetic_field",
      .type = Type::field,
      .help = "B beyond the wall.",
      .fallback = R"(["magnetic_x", "magnetic_y", "magnetic_z"])",
      .unit = magnetic_unit,
      .shape = config::Shape::list,
      .variables = local_variable_names()},
     {.path = "boundary.scalars",
      .type = Type::field,
      .help = "Each [[scalar]] beyond the wall and then, with radiation, ionised. Default: as inside.",
      .shape = config::Shape::list,
      .variables = local_variable_names()}}};

}  // namespace
}  // namespace flumen::amr
