#include <gtest/gtest.h>

#include "exec/counters.hpp"
#include "ranks.hpp"
#include "run/build_info.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"

namespace flumen::les {
namespace {

constexpr const char* every_model = R"(
solver = "les"
mesh = { cells = [32, 32, 32], upper = [640, 640, 480] }
bottom = { roughness = 0.1 }
subgrid = { first_step = 0 }
heat = { surface_temperature = 301 }
forcing = { mean = [1e-3, 0], random = 0.01, body = ["-1e-4 * u", 0, "-1e-4 * w"] }
coriolis = { frequency = 1e-4, speed = 8 }
sponge = { height = 300, frequency = 0.01 }
inflow = { kind = "uniform", velocity = 8 }
initial = { temperature = "300 + 0.01 * z" }
disks = { name = "disk", at = [100, 100, 200], diameter = 100 }
rotor = { name = "simple", hub_radius = 1, tip_radius = 63, hub_height = 150, blade_file = "blade.csv", polar_files = "polar.csv" }
lines = { name = "line", rotor = "simple", at = [300, 300, 0], speed = 9 }
averages = { steps = 2, volume = true }
time = { steps = 100 }
)";

/// Each domain reads its own peaks.
void expect_resident(const std::vector<std::string>& overrides, unsigned domains) {
    config::CaseSource source{every_model, "every_model", "", overrides};
    for (const std::string name : {"blade.csv", "polar.csv"})
        source.files[name] = run::embedded_files().at("bench/les/" + name);
    config::Case settings(source, run::schema_of);
    run::Simulation simulation(settings);
    simulation.start(all_ranks());
    simulation.step();

    exec::counters() = {};
    for (int step = 0; step < 20; ++step) simulation.step();
    EXPECT_EQ(exec::counters().allocations, 0U);
    if (all_ranks().size() > 1) return;  // messages add waits of their own
    EXPECT_EQ(exec::counters().waits, 20 * domains);
    EXPECT_EQ(exec::counters().copied_bytes, sizeof(double) * 3 * 20 * domains);
}

TEST(Residency, AStepAllocatesNothingAndReadsOnlyItsPeaks) { expect_resident({}, 1); }

TEST(Residency, NorWithAPrecursorAndSolids) {
    expect_resident({"time.scheme=rk3", "mesh.upper=[640, 640, 640]", "bottom.kind=integral",
                     R"(inflow={kind="precursor"})", "building={at=[500, 100], size=[80, 80, 80]}"},
                    2);
}

}  // namespace
}  // namespace flumen::les
