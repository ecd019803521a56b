#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "run/build_info.hpp"
#include "run/keys.hpp"
#include "solvers/gk/kinetics/chebyshev.hpp"
#include "solvers/gk/mesh/field_line.hpp"
#include "solvers/gk/mesh/velocity.hpp"
#include "solvers/gk/output/wave_fit.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {
namespace {

TEST(FieldLines, StayOnTheirSurfacesAndComeBack) {
    const auto& files = run::embedded_files();
    config::Case settings({std::string(files.at("examples/gk/x_point.toml")),
                           "x_point",
                           ".",
                           {},
                           {{"single_null.geqdsk", std::string(files.at("examples/gk/single_null.geqdsk"))}}},
                          run::schema_of);
    const auto geometry = Geometry::read(settings);
    std::mt19937 random(1);
    std::uniform_real_distribution<double> share(0, 1);
    for (int lines = 0; lines < 100;) {
        const Point start{0.3 + 0.6 * share(random), -0.5 + share(random)};
        if (!geometry->contains(start, 0)) continue;
        ++lines;
        FieldLine line(*geometry, start, 0);
        ASSERT_TRUE(line.advance_to(3));
        EXPECT_NEAR(geometry->place(line.at(), 3).psi, geometry->place(start, 0).psi, 1e-8);
        EXPECT_LT(line.length(), -3 * 0.3);  // its toroidal field is negative
        if (geometry->place(start, 0).inside == 0) continue;
        ASSERT_TRUE(line.advance_to(0));
        EXPECT_LT(length(line.at() - start) + std::abs(line.length()), 1e-8);
    }
}

TEST(Laguerre, IntegratesPolynomialsTimesTheMaxwellian) {
    for (const int count : {1, 4, 32, 128}) {
        const auto nodes = mu_nodes(MuRule::laguerre, count, 24);
        for (int power = 0; power < std::min(2 * count, 8); ++power) {
            double sum = 0;
            for (const MuNode& node : nodes) sum += node.weight * std::pow(node.mu / 2, power) * std::exp(-node.mu / 2);
            EXPECT_NEAR(sum / (2 * std::tgamma(power + 1)), 1, 1e-9) << count << " " << power;
        }
    }
}

TEST(Chebyshev, IsStableOverItsReachAndOfSecondOrder) {
    for (const double reach : {0.1, 5.0, 300.0, 1e4}) {
        const auto stages = chebyshev_stages(reach);
        const auto growth = [&](double z) {
            double last = 1;
            double older = 1;
            for (const auto& stage : stages)
                older = std::exchange(last, stage.start_weight + (stage.last_weight + stage.step * z) * last +
                                                stage.older_weight * older);
            return last;
        };
        for (int n = 1; n <= 1000; ++n) EXPECT_LE(std::abs(growth(-reach * n / 1000)), 1);
        EXPECT_NEAR(growth(-1e-2), std::exp(-1e-2), 2e-7);
        EXPECT_LT(static_cast<double>(stages.size()), 1.4 * std::sqrt(reach) + 2);
    }
}

TEST(WaveFit, FindsTravellingStandingAndPurelyGrowingWaves) {
    using namespace std::complex_literals;
    for (const auto& [omega, mirrored] : {std::pair{-3.0 + 0.4i, 0.1}, {20.0 - 2.0i, 1.0}, {0.0 + 1.5i, 0.0}}) {
        std::vector<Sample> samples;
        for (int n = 0; n < 90; ++n) {
            const double time = 1 + 0.03 * n + 0.01 * std::sin(n);
            samples.push_back(
                {time, std::exp(-1i * omega * time) + mirrored * std::exp(1i * std::conj(omega) * time) + 0.25});
        }
        const auto wave = fit_wave(samples, true);
        ASSERT_TRUE(wave);
        EXPECT_NEAR(wave->frequency, omega.real(), 1e-3);
        EXPECT_NEAR(wave->growth_rate, omega.imag(), 1e-3);
        EXPECT_NEAR(wave->steady.real(), 0.25, 1e-3);
    }
}

TEST(Split, TakesSpeciesAndMuFirst) {
    EXPECT_EQ(choose_split({32, 40, 16, 2}, {}, 8, ""), (AxisCounts{1, 1, 4, 2}));
    EXPECT_EQ(choose_split({32, 40, 16, 2}, {0, 2, 0, 1}, 8, ""), (AxisCounts{1, 2, 4, 1}));
}

}  // namespace
}  // namespace flumen::gk
