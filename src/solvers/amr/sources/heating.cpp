// Heat given by formulas: a power, or a relaxation towards a temperature.
#include "exec/algorithms.hpp"
#include "exec/formula_set.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {
namespace {

/// By the midpoint rule, in steps that change no cell's heat by more than half.
class Heating : public Source {
public:
    Heating(const config::Section& entry, const GasModel& /*model*/) : place_(entry.place("heat")) {
        const config::Formula heat = entry.field("heat");
        heat_.add(heat);
        feeds_back_ = heat.variables_used() > pressure_variable;
        follows_clock_ = heat.variables_used() > fixed_local_variables;
    }

    bool follows_clock() const override { return follows_clock_; }

    void apply(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const override {
        const exec::FormulaView heat = heat_.view();
        const bool feeds_back = feeds_back_;
        ledger.energy_added += sum_cells<1>("source.heating", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            LocalVariables variables =
                local_variables(cell.mesh.geometry, cell.key, cell.at(), time + dt / 2, gas, cell.index);
            const Primitive w = gas.primitive(cell.index);
            const auto gain = [&] { return dt * gas.gas.gamma_less_one * heat(0, variables.items); };
            if (feeds_back) {
                variables[pressure_variable] += 0.5 * gain();
                variables[temperature_variable] = variables[pressure_variable] / w.density();
            }
            return Vec<double, 1>{gas.add_pressure(cell.index, w, gain()) * cell.volume()};
        })[0];
    }

    double time_step(const Mesh& mesh, const GasView& gas, double time) const override {
        const exec::FormulaView heat = heat_.view();
        rates_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
        raise_to_largest("source.heating_rate", mesh, rates_.data(), [=] FLUMEN_DEVICE(const Cell& cell) {
            const auto variables = local_variables(cell.mesh.geometry, cell.key, cell.at(), time, gas, cell.index);
            const double rate =
                std::fabs(heat(0, variables.items)) * gas.gas.gamma_less_one / variables[pressure_variable];
            return rate < exec::infinity ? rate : exec::infinity;
        });
        const double rate = mesh.ranks().max(exec::largest(rates_));
        if (rate == exec::infinity) throw InputError("{} is not finite in some cell at t = {:.6g}", place_, time);
        return 0.5 / rate;
    }

private:
    std::string place_;
    exec::FormulaSet heat_;
    bool feeds_back_;
    bool follows_clock_;
    mutable exec::Array<double> rates_;
};

/// dT/dt = -rate (T - temperature), integrated exactly, so it limits no step.
class Relaxation : public Source {
public:
    Relaxation(const config::Section& entry, const GasModel& model) : to_background_(!entry.has("temperature")) {
        formulas_.add(entry.field("rate"));
        if (!to_background_ || !model.gravity.has_background()) formulas_.add(entry.field("temperature"));
    }

    void apply(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const override {
        const exec::FormulaView formulas = formulas_.view();
        const bool to_background = to_background_;
        ledger.energy_added += sum_cells<1>("source.relaxation", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const auto variables =
                local_variables(cell.mesh.geometry, cell.key, cell.at(), time + dt / 2, gas, cell.index);
            const double share = -std::expm1(-dt * formulas(0, variables.items));
            if (share == 0) return Vec<double, 1>{};
            const auto background = [&] {
                const Stratum stratum = gas.strata.at(cell.mesh.geometry, cell.key, cell.at());
                return stratum.pressure / stratum.density;
            };
            const double target = to_background ? background() : formulas(1, variables.items);
            const Primitive w = gas.primitive(cell.index);
            return Vec<double, 1>{gas.add_pressure(cell.index, w, share * (w.density() * target - w.pressure())) *
                                  cell.volume()};
        })[0];
    }

private:
    bool to_background_;
    exec::FormulaSet formulas_;
};

const Sources::Entry<Heating> heating{"heating",
                                      {{.path = "source.heat",
                                        .type = config::Type::field,
                                        .help = "heating: the power that a unit volume gains; below zero, loses.",
                                        .unit = "mass/(length time^3)",
                                        .variables = local_variable_names()}}};
const Sources::Entry<Relaxation> relaxation{
    "relaxation",
    {{.path = "source.temperature",
      .type = config::Type::field,
      .help = "relaxation: the pressure/density that the gas tends to. Default: the background's.",
      .unit = "length^2/time^2",
      .variables = local_variable_names()}}};

}  // namespace
}  // namespace flumen::amr
