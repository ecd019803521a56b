// dv/dt = -rate v at fixed density and pressure, as in a sponge layer. Integrated exactly, so it limits no step.
#include "exec/formula_set.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {
namespace {

class Damping : public Source {
public:
    Damping(const config::Section& entry, const GasModel& /*model*/) { rate_.add(entry.field("rate")); }

    void apply(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const override {
        const exec::FormulaView rate = rate_.view();
        ledger.energy_added += sum_cells<1>("source.damping", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const Primitive w = gas.primitive(cell.index);
            const double factor = std::exp(
                -dt *
                rate(0,
                     local_variables(cell.mesh.geometry, cell.key, cell.at(), time + dt / 2, gas, cell.index).items));
            const double gain = 0.5 * w.density() * w.speed_squared() * (factor * factor - 1);
            for (int axis = 0; axis < 3; ++axis) gas.fields(field::momentum + axis, cell.index) *= factor;
            gas.fields(field::energy, cell.index) += gain;
            return Vec<double, 1>{gain * cell.volume()};
        })[0];
    }

private:
    exec::FormulaSet rate_;
};

const Sources::Entry<Damping> damping{
    "damping",
    {{.path = "source.rate",
      .type = config::Type::field,
      .help = "damping and relaxation: the rate at which the velocity, or the excess of temperature, decays.",
      .unit = "1/time",
      .variables = local_variable_names()}}};

}  // namespace
}  // namespace flumen::amr
