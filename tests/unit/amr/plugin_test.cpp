// A source term and an initial condition that are no part of the solver, chosen by name in a case.
#include <gtest/gtest.h>

#include <algorithm>

#include "ranks.hpp"
#include "run/plan.hpp"
#include "solvers/amr/initial/initial_state.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {
namespace {

class StillGas : public InitialState {
public:
    StillGas(config::Case& /*settings*/, const GasModel& /*model*/) {}

    void set(const Mesh& mesh, const GasView& gas) const override {
        foreach_cell("still.set", mesh,
                     [=] FLUMEN_DEVICE(const Cell& cell) { gas.set(cell.index, {{1, 0, 0, 0, 2}}); });
    }
};

class Warming : public Source {
public:
    Warming(const config::Section& entry, const GasModel& /*model*/) : power_(entry.number("power")) {}

    void apply(const Mesh& mesh, const GasView& gas, double /*time*/, double dt, Ledger& ledger) const override {
        const double heat = power_ * dt;
        ledger.energy_added += sum_cells<1>("warming.apply", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            gas.fields(field::energy, cell.index) += heat;
            return Vec<double, 1>{heat * cell.volume()};
        })[0];
    }

    double time_step(const Mesh& /*mesh*/, const GasView& /*gas*/, double /*time*/) const override {
        return 0.01 / power_;
    }

private:
    double power_;
};

const InitialStates::Entry<StillGas> still{"still"};
const Sources::Entry<Warming> warming{"warming", {{.path = "source.power", .help = "warming: per volume."}}};

TEST(Plugins, AreChosenByNameAndBringTheirKeys) {
    run::Plan plan({R"(
        solver = "amr"
        mesh = { cells = [16, 16], upper = [2, 1], block = 4 }
        initial.kind = "still"
        source = { kind = "warming", power = 5 }
        time.end = 0.1)",
                    "plugins.toml",
                    ".",
                    {}});
    plan.simulation.start(all_ranks());
    while (!plan.simulation.has_ended()) plan.simulation.step();

    const auto names = plan.simulation.solver().integral_names();
    const auto values = plan.simulation.solver().integrals();
    const auto value = [&](const char* name) {
        return values.at(std::find(names.begin(), names.end(), name) - names.begin());
    };
    EXPECT_EQ(plan.simulation.clock().step, 50);
    EXPECT_NEAR(value("energy"), 7, 1e-12);
    EXPECT_NEAR(value("energy_added"), 1, 1e-12);
}

}  // namespace
}  // namespace flumen::amr
