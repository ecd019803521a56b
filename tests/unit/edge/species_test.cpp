#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "atomic/sputtering.hpp"
#include "solvers/edge/species/closure.hpp"

namespace flumen::edge {
namespace {

constexpr double nucleon = atomic_mass / elementary_charge;
constexpr double logarithm = 12;

struct Fluid {
    Closure::Particle particle;
    std::array<double, 4> given;  // n, u, T and its gradient
};

/// The last fluid is the electrons. Every cell gets the same plasma, and the last is read.
class Closed {
public:
    explicit Closed(const std::vector<Fluid>& fluids, double fixed_logarithm = logarithm)
        : closure_(ions_of(fluids), {.coulomb_logarithm = fixed_logarithm, .heat_exchange = 1}, cells) {
        for (int a = 0; a < std::ssize(fluids); ++a)
            for (int which = 0; which < 4; ++which) set(a, which, fluids[a].given[which]);
        closure_.close();
    }

    void set(int species, int which, double value) const {
        exec::upload(&closure_.parts()(species, which, 0), std::vector(cells, value).data(), cells * sizeof value);
    }
    double operator()(int species, int which) const {
        double value = 0;
        exec::download(&value, &closure_.parts()(species, which, cells - 1), sizeof value);
        return value;
    }
    const Closure* operator->() const { return &closure_; }

private:
    static constexpr int cells = exec::on_gpu ? 20011 : 11;

    static std::vector<Closure::Particle> ions_of(const std::vector<Fluid>& fluids) {
        std::vector<Closure::Particle> ions(fluids.size() - 1);
        for (std::size_t a = 0; a < ions.size(); ++a) ions[a] = fluids[a].particle;
        return ions;
    }

    Closure closure_;
};

double collision_time(double mass, double t, double partners) {
    return Physics::collision_factor * std::sqrt(mass) * power_1_5(t) / (partners * logarithm);
}

TEST(Closure, HasBraginskiisCoefficients) {
    constexpr double n = 1e19;
    constexpr double t = 30;
    constexpr double mass = 1e7 * nucleon;
    for (const auto [z, friction, thermal, conduction] :
         {std::array{1.0, 0.5129, 0.7110, 3.1616}, {2, 0.4309, 0.9052, 4.890}, {4, 0.3751, 1.090, 6.920}}) {
        const Closed found({{{mass, z}, {n / z, 0, t, 0}}, {{}, {n, 0, t, 0}}});
        const double time = collision_time(electron_mass, t, n * z);
        EXPECT_NEAR(-found(1, part::electron_drag) * time / (electron_mass * n) / friction, 1, 1e-3);
        EXPECT_NEAR(-found(1, part::thermal_force) / n / thermal, 1, 1e-3);
        EXPECT_NEAR(found(1, part::conductivity) * electron_mass / (n * t * time) / conduction, 1, 1e-3);
        if (z > 1) continue;
        const double ion_time = std::sqrt(2.0) * collision_time(mass, t, n);
        EXPECT_NEAR(found(0, part::conductivity) * mass / (n * t * ion_time) / 3.906, 1, 1e-3);
        EXPECT_NEAR(found(0, part::viscosity) / (n * t * ion_time) / 0.960, 1, 1e-3);
        EXPECT_NEAR(found(1, part::viscosity) / (n * t * time) / 0.731, 1, 1e-3);
    }
}

TEST(Closure, GivesTheThermalForceOnTraceCarbon) {
    const Closed found(
        {{{2 * nucleon, 1}, {1e19, 0, 30, 1}}, {{12 * nucleon, 4}, {1e11, 0, 30, 1}}, {{}, {1e5, 0, 30, 0}}});
    EXPECT_NEAR(found(1, part::force) / (16 * 1e11) / 1.842, 1, 1e-3);
}

std::vector<Fluid> fourteen_ions() {
    std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same plasma each time
    const auto about = [&](double value) { return value * std::uniform_real_distribution(0.3, 2.0)(random); };
    std::vector<Fluid> fluids;
    for (const auto& [mass, charges] : {std::pair{2, 1}, {3, 1}, {4, 2}, {20, 10}, {0, 1}})
        for (int z = 1; z <= charges; ++z)
            fluids.push_back(
                {{mass * nucleon, 1.0 * z}, {about(mass < 4 ? 1e19 : 1e17), about(1e4), about(40), about(2)}});
    return fluids;
}

TEST(Closure, ConservesAndIsBlindToASplitSpecies) {
    auto fluids = fourteen_ions();
    const Closed whole(fluids, 0);
    for (const int which : {part::force, part::heating}) {
        double sum = 0;
        for (int a = 0; a < std::ssize(fluids); ++a) sum += whole(a, which);
        EXPECT_NEAR(sum / whole(0, which), 0, 1e-10);
    }
    Fluid other = fluids[1];
    other.given[0] *= 0.3;
    fluids[1].given[0] *= 0.7;
    fluids.insert(fluids.begin() + 2, other);
    const Closed split(fluids, 0);
    for (const int which : {part::force, part::heating, part::heat_flux, part::conductivity, part::viscosity}) {
        EXPECT_NEAR((split(1, which) + split(2, which)) / whole(1, which), 1, 1e-10);
        for (int a = 2; a < 15; ++a) EXPECT_NEAR(split(a + 1, which) / whole(a, which), 1, 1e-10);
    }
}

TEST(Closure, RelaxesTemperaturesAsItHeats) {
    const auto fluids = fourteen_ions();
    const Closed found(fluids);
    const auto capacity = [&](int a) { return 1e5 * fluids[a].given[0]; };
    for (int a = 0; a < 15; ++a) {
        found.set(a, part::capacity, capacity(a));
        found.set(a, part::excess, capacity(a) * fluids[a].given[2] - found(a, part::heating));
    }
    found->relax(Closure::Relaxed::temperatures);
    for (int a = 0; a < 15; ++a) EXPECT_NEAR(found(a, part::excess) / fluids[a].given[2], 1, 1e-10);
}

TEST(Elements, HaveThePublishedRates) {
    const atomic::Element& carbon = atomic::element("c");
    EXPECT_NEAR(carbon.steps[0].ionisation(10) / 1.7244e-14, 1, 1e-4);
    EXPECT_NEAR(carbon.steps[0].recombination(10) / 9.0449e-18, 1, 1e-4);
    // Deuterium on graphite: a threshold of 27.6 eV, and 2% near the peak (Eckstein et al., IPP 9/82).
    const auto sputtering = atomic::Sputtering::of(atomic::element("D"), carbon, 7.4);
    EXPECT_NEAR(sputtering.threshold, 27.6, 1);
    EXPECT_NEAR(sputtering.yield(300), 0.025, 0.01);
    EXPECT_EQ(sputtering.yield(25), 0);
}

}  // namespace
}  // namespace flumen::edge
