#include <gtest/gtest.h>

#include <cmath>

#include "atomic/hydrogen.hpp"
#include "linalg/planes/system_solver.hpp"
#include "ranks.hpp"
#include "tokamak/eich.hpp"

namespace flumen::edge {
namespace {

TEST(Hydrogen, HasThePublishedRates) {
    const double temperatures[3] = {1, 10, 100};
    const std::pair<const atomic::AmjuelFit*, std::array<double, 3>> at_1e19[] = {
        {&atomic::amjuel::ionisation, {2.0316e-20, 8.7161e-15, 4.0422e-14}},
        {&atomic::amjuel::recombination, {8.5720e-19, 6.3727e-20, 6.1740e-21}},
        {&atomic::amjuel::ionisation_loss, {1.4252e-17, 2.5243e-13, 9.7860e-13}},
        {&atomic::amjuel::recombination_radiation, {1.1644e-17, 1.2569e-18, 3.4184e-19}},
        {&atomic::amjuel::charge_exchange, {9.2116e-15, 2.1888e-14, 4.4227e-14}}};
    for (const auto& [fit, values] : at_1e19)
        for (int n = 0; n < 3; ++n) EXPECT_NEAR((*fit)(temperatures[n], 1e19) / values[n], 1, 1e-4);
}

TEST(Hydrogen, TablesFollowTheFitsAndAreClampedLikeThem) {
    const atomic::HydrogenTables tables;
    std::vector<double> copy(4 * atomic::HydrogenRates::temperatures * atomic::HydrogenRates::densities);
    exec::download(copy.data(), tables.view().electron_table, copy.size() * sizeof(copy[0]));
    const atomic::HydrogenRates rates{copy.data()};
    for (int i = -10; i < 100; ++i)
        for (int j = 0; j < 40; ++j) {
            const double t = 0.5 * std::pow(1.12, i);
            const double n = 1e13 * std::pow(1.8, j);
            const auto found = rates.with_electrons(t, n);
            ASSERT_NEAR(found.ionisation / atomic::amjuel::ionisation(t, n), 1, 0.01);
            ASSERT_NEAR(found.recombination / atomic::amjuel::recombination(t, n), 1, 0.01);
            ASSERT_NEAR(found.ionisation_loss / atomic::amjuel::ionisation_loss(t, n), 1, 0.01);
            ASSERT_NEAR(found.recombination_radiation / atomic::amjuel::recombination_radiation(t, n), 1, 0.01);
        }
}

TEST(Elementary, FunctionsAgreeWithTheLibrary) {
    for (int n = -5000; n <= 5000; ++n) {
        const double x = 0.1399 * n;
        ASSERT_NEAR(exec::exponential(x) / std::exp(x), 1, 1e-15);
        ASSERT_NEAR(exec::logarithm(std::exp(x)), std::log(std::exp(x)), 1e-15 * std::abs(x));
    }
}

TEST(EichFit, FindsTheWidthsOfAConvolution) {
    std::vector<tokamak::EichSample> samples;
    for (int n = -8; n < 25; ++n) {
        double flux = 30;
        for (int m = 0; m < 4000; ++m) {
            const double from = (m + 0.5) * 1e-5;
            flux += std::exp(-from / 5e-3 - std::pow((n * 1e-3 - from) / 2e-3, 2));
        }
        samples.push_back({n * 1e-3, flux});
    }
    const auto fit = tokamak::fit_eich(samples);
    ASSERT_TRUE(fit);
    EXPECT_NEAR(fit->width, 5e-3, 2e-5);
    EXPECT_NEAR(fit->spreading, 2e-3, 2e-5);
}

/// Rings of 24 cells, three a rank, with diffusion a million times faster along a helix than across it.
int iterations_for(const std::string& method, int planes, double fluctuation, double across = 1,
                   bool is_closed = true) {
    constexpr int around = 24;
    constexpr int own = 3 * around;
    const auto ranks = all_ranks();
    const int first = ranks.rank() * own;
    std::vector<int> starts;
    for (int rank = 0; rank <= ranks.size(); ++rank) starts.push_back(rank * own);
    std::vector<int> ghosts;
    for (int row = std::max(first - around, 0); row < std::min(first + own + around, starts.back()); ++row)
        if (row < first || row >= first + own) ghosts.push_back(row);
    const linalg::PlaneLayout layout(ranks, planes, starts, ghosts);
    std::map<int, int> local;
    std::vector<linalg::Place> places;
    for (int row = 0; row < layout.rows_with_ghosts(); ++row) local[layout.global_row(row)] = row;
    for (int row = first; row < first + own; ++row) places.push_back({row / around, row % around});

    // With nothing across the rings, the stencil is made of chains.
    linalg::Stencil stencil{across > 0 ? linalg::StencilKind::sides_and_links : linalg::StencilKind::links, places};
    for (int row = 0; row < own; ++row) {
        const int global = first + row;
        const auto along = [&](int step) { return row - row % around + (row + around + step) % around; };
        auto& sides = stencil.sides.emplace_back().sides;
        for (int s = 0; const int other : {global - around, global + around, first + along(-1), first + along(1)}) {
            const int to = local.contains(other) ? local.at(other) : row;
            sides[s++] = {to, {to, to}, across / 2, across / 2};
        }
        const auto link = [&](int step) {
            const bool is_cut = !is_closed && along(step) != row + step;
            return linalg::LinkWeights::Link{is_cut ? row : along(step), is_cut ? 0 : 1e3, is_cut ? 0 : 1e2};
        };
        stencil.links.push_back({link(1), link(-1)});
    }
    std::vector<double> coefficients(2 * layout.size_with_ghosts());
    std::vector<double> exact(layout.size_with_ghosts());
    for (const auto [global, row] : local)
        for (int k = 0; k < planes; ++k) {
            for (const int start : {0, layout.size_with_ghosts()})
                coefficients[start + row * planes + k] = 1 + fluctuation * std::sin(global * global + 3 * k * k);
            exact[row * planes + k] = std::cos(0.3 * global * (k + 1));
        }
    exec::Array<double> on_device;
    on_device.upload(coefficients);
    linalg::PlaneMatrix matrix(layout, stencil, on_device.data());
    exec::Array<double> x;
    exec::Array<double> b(layout.size());
    exec::upload(matrix.mass(), std::vector(layout.size(), 0.01).data(), layout.size() * sizeof(double));
    x.upload(exact);
    matrix.multiply({x.data(), b.data()});
    x.assign_bytes(x.size(), 0);
    const auto outcome =
        linalg::SystemSolver::make(matrix, {method, {1e-13, 0, 2000}, true})->solve(b.data(), x.data());
    const auto found = x.download();
    for (int n = 0; n < layout.size(); ++n) EXPECT_NEAR(found[n], exact[n], 1e-6);
    return outcome.require("the rings").iterations;
}

TEST(ModePreconditioner, IsExactForAnAxisymmetricOperator) {
    for (const int planes : {1, 2, 7, 8, 12, 24}) EXPECT_LE(iterations_for("native", planes, 0), 4);
}

TEST(ModeChains, AreExactOnClosedAndOnOpenSurfaces) {
    for (const int planes : {1, 2, 7, 8})
        for (const bool is_closed : {true, false}) EXPECT_LE(iterations_for("native", planes, 0, 0, is_closed), 2);
}

// The condition number is at most 3, so each iteration gains a factor (sqrt(3) + 1) / (sqrt(3) - 1) or so.
TEST(ModePreconditioner, DependsOnlyOnTheSpreadOfTheCoefficient) { EXPECT_LE(iterations_for("native", 16, 0.5), 28); }

TEST(SystemSolver, EachMethodOfThisBuildFindsTheSolution) {
    for (const auto& method : linalg::SystemSolver::available_methods()) EXPECT_GT(iterations_for(method, 4, 0.5), 0);
}

}  // namespace
}  // namespace flumen::edge
