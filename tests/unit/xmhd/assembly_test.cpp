#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "baselines.hpp"
#include "meshes.hpp"
#include "solvers/xmhd/assembly/assembler.hpp"
#include "solvers/xmhd/solve/vectors.hpp"

namespace flumen::xmhd {
namespace {

using Values = std::vector<double>;
using Settings = std::vector<std::pair<std::string, double>>;

const int unknowns = mhd_form().unknown_count();
const Mask all = (1U << unknowns) - 1;
const Settings plain{{"gamma", 1.6}, {"electron_share", 0.4}, {"period", 2 * pi}, {"mu", 0.3}, {"mu_c", 0.5}};
/// Each alone, and then all together.
const std::vector<Settings> options{
    {{"eta", 0.2}, {"heating", 1}},
    {{"d", 0.7}},
    {{"eta_spitzer", 0.3}, {"eta_max", 100}, {"heating", 1}},
    {{"eta_spitzer", 0.3}, {"eta_max", 0.01}},
    {{"eta_hyper", 0.1}, {"heating", 1}},
    {{"mu_parallel", 0.6}, {"heating", 1}},
    {{"gyroviscosity", 1}, {"d", 0.7}},
    {{"kappa", 0.2}, {"kappa_parallel", 2}, {"diffusion", 0.1}},
    {{"no_slip", 1}, {"particles", 0.3}, {"force", 0.2}, {"loop_voltage", 0.1}},
    {{"impurity_mass", 2}, {"kappa", 0.2}, {"kappa_parallel", 2}, {"eta_spitzer", 0.3}, {"spitzer_offset", 0.05}},
};

Model model_with(Mask solved, const std::vector<Settings>& chosen) {
    Model model(mhd_form(), solved);
    for (const auto& [name, value] : plain) model.set(name, value);
    for (const Settings& settings : chosen)
        for (const auto& [name, value] : settings) model.set(name, value);
    return model;
}

Model everything() { return model_with(all, options).set("eta_max", 100); }

/// The held part of one vector, which is the same on all ranks.
Values random_vector(const Space& space, int sets, int seed, double mean) {
    const Mask positive = mhd_form().mask_of({"n", "p", "pe", "F"});
    std::mt19937 bits(seed);
    const int width = space.toroidal().planes * unknowns * sets * vertex_dofs;
    Values values(static_cast<std::size_t>(space.mesh().vertex_count()) * width);
    for (int n = 0; n < std::ssize(values); ++n) {
        const bool is_raised = n % (sets * vertex_dofs) == 0 && has_bit(positive, n / sets / vertex_dofs % unknowns);
        values[n] = std::uniform_real_distribution<>(-0.05, 0.05)(bits) + (is_raised ? mean : 0);
    }
    return space.held().select(values, width);
}

/// Of a real matrix.
Values product(const Assembler& assembler, const Values& matrix, const Values& x) {
    const Space& space = assembler.space();
    const int size = space.node_dofs();
    Values result(x.size());
    const double* tile = matrix.data();
    for (int node = 0; node < space.node_count(); ++node) {
        for (int pair = space.row_starts()[node]; pair < space.row_starts()[node + 1]; ++pair) {
            for (const auto& [equation, unknown] : assembler.blocks()) {
                for (int n = 0; n < size * size; ++n) {
                    const int i = n / size;
                    const int j = n % size;
                    result[(node * unknowns + equation) * size + i] +=
                        tile[size == 6 ? n : wedge_tile_index(i % 6, j % 6, i / 6 * 2 + j / 6)] *
                        x[(space.columns()[pair] * unknowns + unknown) * size + j];
                }
                tile += size * size;
            }
        }
    }
    Vector sum = to_device(result);
    space.sum_vector(sum, unknowns, all);
    return sum.download();
}

/// The largest difference within any one of `groups` interleaved runs, over the largest value there.
double worst_difference(const Values& a, const Values& b, std::size_t run, std::size_t groups) {
    Values differences(groups);
    Values sizes(groups, 1e-300);
    for (std::size_t n = 0; n < a.size(); ++n) {
        if (!std::isfinite(a[n] - b[n])) return 1;
        differences[n / run % groups] = std::max(differences[n / run % groups], std::abs(a[n] - b[n]));
        sizes[n / run % groups] = std::max(sizes[n / run % groups], std::abs(a[n]));
    }
    for (std::size_t group = 0; group < groups; ++group) differences[group] /= sizes[group];
    return std::ranges::max(differences);
}

Values poisoned_jacobian(Assembler& assembler, const State& state, Integrator&& method) {
    Vector matrix;
    matrix.assign_bytes(assembler.space().columns().size() * assembler.volume_terms().view().pair_size, 0xFF);
    assembler.jacobian(state, {0.7, 1.9}, matrix, method);
    return matrix.download();
}

void expect_central_difference(const Space& space, const Model& model) {
    Assembler assembler(space, model);
    const auto random = [&](int seed, double mean) { return random_vector(space, space.toroidal().depth, seed, mean); };
    const Vector values = to_device(random(1, 1));
    const Vector rates = to_device(random(2, 0));
    const Values matrix = poisoned_jacobian(assembler, {values.data(), rates.data()}, Factorised());
    // In 2D one unknown at a time, so that a large block cannot hide a small one.
    const bool together = space.toroidal().kind == Toroidal::wedges;
    for (int unknown = 0; unknown < (together ? 1 : unknowns); ++unknown) {
        Values direction = random(3, 0);
        for (int n = 0; n < std::ssize(direction); ++n)
            if (const int own = n / space.node_dofs() % unknowns;
                !has_bit(model.solved(), own) || (!together && own != unknown))
                direction[n] = 0;
        const auto residual = [&](double step) {
            Vector at;
            Vector moving;
            Vector result;
            combine(1, values, 0.7 * step, to_device(direction), at);
            combine(1, rates, 1.9 * step, to_device(direction), moving);
            assembler.residual({at.data(), moving.data()}, result);
            return result;
        };
        Vector difference;
        combine(5e3, residual(1e-4), -5e3, residual(-1e-4), difference);
        const Values exact = product(assembler, matrix, direction);
        const Values scale = residual(0).download();
        Values found = difference.download();
        for (std::size_t n = 0; n < found.size(); ++n)
            if (std::abs(found[n] - exact[n]) < 1e-10 * std::abs(scale[n])) found[n] = exact[n];  // round-off
        EXPECT_LT(worst_difference(exact, found, space.node_dofs(), unknowns), 1e-6) << mhd_form().unknowns[unknown];
    }
}

Mesh small_mesh() { return disc(2, 12, {2.5, 0}); }

TEST(Assembly, TheJacobianIsTheDerivativeOfTheResidual) {
    for (const Toroidal& toroidal : {Toroidal::uniform(true, 2 * pi), Toroidal::uniform(false, 3),
                                     Toroidal::of_wedges(true, 2 * pi, 4), Toroidal::of_wedges(false, 3, 3)}) {
        const Space space(small_mesh(), toroidal, everyone());
        SCOPED_TRACE(fmt::format("{} planes, torus: {}", toroidal.planes, toroidal.torus));
        expect_central_difference(space, everything());
        if (everyone().size() > 1 || !toroidal.torus) continue;
        for (const Settings& option : options) {
            SCOPED_TRACE(option[0].first);
            expect_central_difference(space, model_with(all & ~mhd_form().mask_of({"pe"}), {option}));
        }
        expect_central_difference(space, model_with(mhd_form().mask_of({"psi", "U"}), options));
        expect_central_difference(space,
                                  model_with(mhd_form().mask_of({"U", "omega", "chi"}), options).set("lag", 0.4));
    }
}

TEST(Assembly, EachBaselineGivesTheSameMatrix) {
    for (const Toroidal& toroidal : {Toroidal::uniform(true, 2 * pi), Toroidal::of_harmonic(true, 2 * pi, 3),
                                     Toroidal::of_wedges(true, 2 * pi, 2)}) {
        const bool wedges = toroidal.kind == Toroidal::wedges;
        const Space space(wedges && !exec::on_gpu ? box(1) : small_mesh(), toroidal, everyone());
        Assembler assembler(space, everything());
        const Vector values = to_device(random_vector(space, toroidal.sides, 1, 1));
        const Values fast = poisoned_jacobian(assembler, {values.data()}, Factorised());
        for (const auto method : {Baseline::by_column, Baseline::by_entry, Baseline::separated})
            EXPECT_LT(worst_difference(fast, poisoned_jacobian(assembler, {values.data()}, Baseline(method)),
                                       tile_size(toroidal), assembler.blocks().size()),
                      1e-12)
                << "method " << method << ", kind " << toroidal.kind;
    }
}

/// Prints what a test of the command compares between back ends.
TEST(Assembly, IsRepeatableToTheBit) {
    for (const Toroidal& toroidal : {Toroidal::uniform(true, 2 * pi), Toroidal::of_harmonic(true, 2 * pi, 3),
                                     Toroidal::of_wedges(true, 2 * pi, 4)}) {
        const Space space(small_mesh(), toroidal, everyone());
        Assembler assembler(space, everything());
        const Vector values = to_device(random_vector(space, toroidal.sides, 1, 1));
        const Values matrix = poisoned_jacobian(assembler, {values.data()}, Factorised());
        EXPECT_TRUE(matrix == poisoned_jacobian(assembler, {values.data()}, Factorised()));
        Values sums(assembler.blocks().size());
        for (std::size_t n = 0; n < matrix.size(); ++n)
            sums[n / tile_size(toroidal) % sums.size()] += std::abs(matrix[n]) * static_cast<double>(1 + n % 101);
        for (const double sum : sums)
            if (everyone().size() == 1) fmt::print("block {}\n", sum);
    }
}

TEST(Assembly, AnAxisymmetricStateOnWedgesHasTheResidualOfTwoDimensions) {
    constexpr int planes = 5;
    const Space flat(small_mesh(), Toroidal::uniform(true, 2 * pi), everyone());
    const Space deep(small_mesh(), Toroidal::of_wedges(true, 2 * pi, planes), everyone());
    const Values state = random_vector(flat, 1, 1, 1);
    const Values held = deep.held().select(state, unknowns * vertex_dofs);
    const auto in_wedges = [&](std::size_t n, int plane) {
        const std::size_t field = n / vertex_dofs;
        return ((field / unknowns * planes + plane) * unknowns + field % unknowns) * 2 * vertex_dofs + n % vertex_dofs;
    };
    Values copies(deep.vector_size(unknowns));
    for (std::size_t n = 0; n < held.size() * planes; ++n) copies[in_wedges(n / planes, n % planes)] = held[n / planes];
    Vector expected;
    Vector residual;
    Assembler(flat, everything()).residual({to_device(state).data()}, expected);
    Assembler(deep, everything()).residual({to_device(copies).data()}, residual);
    const Values by_plane = deep.held().gather(residual.download(), planes * unknowns * 2 * vertex_dofs);
    Values summed(state.size());
    for (std::size_t n = 0; n < state.size() * planes; ++n)
        summed[n / planes] += by_plane[in_wedges(n / planes, n % planes)];
    EXPECT_LT(worst_difference(expected.download(), summed, vertex_dofs, unknowns), 1e-11);
}

}  // namespace
}  // namespace flumen::xmhd
