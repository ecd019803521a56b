// The plug-in of examples/amr/dust, which this program is linked with.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "ranks.hpp"
#include "run/plan.hpp"

namespace flumen::amr {
namespace {

/// The integrals at the end, and the values at the probe as "probe.<field>".
std::map<std::string, double> run_dust(const std::string& source, const std::string& more) {
    run::Plan plan({fmt::format(R"(
        solver = "amr"
        mesh = {{ cells = [32, 32], upper = [1, 1], block = 4, levels = 1, buffer = 0 }}
        initial = {{ density = 2, pressure = 0.1 }}
        refine = {{ criterion = "region", where = "abs(x - 0.2 - t) < 0.1 && y < 0.5" }}
        source = {{ kind = "dust", {} }}
        probe = {{ name = "p", at = [0.51, 0.76] }}
        {})",
                                source, more),
                    "dust.toml",
                    ".",
                    {}});
    plan.simulation.start(all_ranks());
    while (!plan.simulation.has_ended()) plan.simulation.step();
    run::Solver& solver = plan.simulation.solver();
    std::map<std::string, double> found;
    const auto integrals = solver.integrals();
    for (std::size_t n = 0; n < integrals.size(); ++n) found[solver.integral_names()[n]] = integrals[n];
    const auto probed = solver.probe_values();
    for (std::size_t n = 0; n < probed.size(); ++n) found["probe." + solver.fields()[n].name] = probed[n];
    return found;
}

TEST(Dust, SlipsExponentiallyAndHeatsTheGas) {
    auto found = run_dust("stopping_time = 0.5, dust_density = 1, dust_velocity = [1, 0]", "time.end = 0.4");
    const double slip = std::exp(-0.4 * (1 + 1 / 2.0) / 0.5);
    const double speed = 1 / 3.0 + 2 / 3.0 * slip;
    EXPECT_NEAR(found["dust_momentum_x_total"], speed, 1e-12);
    EXPECT_NEAR(found["momentum_x"], 1 - speed, 1e-12);
    EXPECT_NEAR(found["energy"] + 0.5 * speed * speed, 0.15 + 0.5, 1e-12);
    EXPECT_NEAR(found["energy"] - found["energy_added"], 0.15, 1e-12);
}

TEST(Dust, DriftsThroughAMovingMesh) {
    const std::string wave =
        R"x(stopping_time = 1e30, dust_density = "2 + sin(2 * pi * (x + y))", dust_velocity = [1, -0.4])x";
    const double mass = run_dust(wave, "time.steps = 0")["dust_density_total"];
    auto found = run_dust(wave, "time.end = 0.5");
    EXPECT_NEAR(found["dust_density_total"], mass, 1e-12);
    EXPECT_NEAR(found["dust_momentum_y_total"], -0.4 * mass, 1e-12);
    EXPECT_NEAR(found["probe.dust_density"], 2 + std::sin(2 * std::numbers::pi * ((16.5 + 24.5) / 32 - 0.3)), 5e-3);
}

}  // namespace
}  // namespace flumen::amr
