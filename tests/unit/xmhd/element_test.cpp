#include <gtest/gtest.h>

#include <algorithm>

#include "meshes.hpp"
#include "solvers/xmhd/solve/scalar_problem.hpp"

namespace flumen::xmhd {
namespace {

Space slab(const Mesh& mesh) { return {mesh, Toroidal::uniform(false, 1), everyone()}; }

double integral(const Mesh& mesh, const std::function<double(int triangle, Xz)>& integrand) {
    double sum = 0;
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle)
        for (const Sample& sample : volume_patch(mesh, triangle).samples)
            sum += sample.weight * integrand(triangle, sample.at);
    return sum;
}

TEST(Element, IntegratesDegreeTenAndUpToTheTrueWall) {
    for (int i = 0; i <= 10; ++i)
        EXPECT_NEAR(integral(box(2, 0.2), [&](int, Xz at) { return std::pow(at.x - 1, i) * std::pow(at.z, 10 - i); }),
                    1.0 / ((i + 1) * (11 - i)), 1e-14);
    EXPECT_NEAR(integral(disc(4, 24), [](int, Xz) { return 1; }), pi, 1e-6);  // the chords would miss 0.036
}

TEST(Element, HoldsQuarticsOnIrregularAndThinTriangles) {
    for (const double height : {1.0, 1e-3}) {
        const Mesh mesh = box(6, 0.25, height);
        const auto quartic = [&](Xz at) {
            const double s = at.x + 0.7 * at.z / height;
            const double t = 0.7 / height;
            return Jet{s * s * s * s, 4 * s * s * s, 4 * s * s * s * t, 12 * s * s, 12 * s * s * t, 12 * s * s * t * t};
        };
        std::vector<double> dofs;
        for (int vertex = 0; vertex < mesh.vertex_count(); ++vertex) {
            const auto [u, x, z, xx, xz, zz] = quartic(mesh.vertices()[vertex].at);
            const auto [c, s] = mesh.vertices()[vertex].normal;  // along an axis
            const double h = mesh.scale(vertex);
            dofs.insert(dofs.end(), {u, h * (c * x + s * z), h * (c * z - s * x), h * h * (c * c * xx + s * s * zz),
                                     h * h * (c * c - s * s) * xz, h * h * (s * s * xx + c * c * zz)});
        }
        const auto triangles = bell_triangles(mesh);
        const HostField field(mesh, triangles, dofs.data());
        for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle)
            for (const Sample& sample : volume_patch(mesh, triangle).samples)
                for (int order = 0; order < vertex_dofs; ++order)
                    ASSERT_NEAR(field.in(triangle, sample.at)[order] / quartic(sample.at)[order], 1,
                                order < 3 || height == 1 ? 1e-10 : 1e-7);
    }
}

TEST(Element, HasAContinuousGradient) {
    for (const Mesh& mesh : {box(5, 0.25), box(5, 0.25, 0.02), disc(3, 14)}) {
        std::mt19937 bits(3);
        std::vector<double> dofs(mesh.vertices().size() * vertex_dofs);
        for (double& dof : dofs) dof = std::uniform_real_distribution<>(-1, 1)(bits);
        const auto triangles = bell_triangles(mesh);
        const HostField field(mesh, triangles, dofs.data());
        std::map<std::array<int, 2>, Jet> seen;
        for (int n = 0; n < 3 * mesh.triangle_count(); ++n) {
            const Triangle& corners = mesh.triangles()[n / 3];
            const auto [a, b] = std::minmax(corners[n % 3], corners[(n + 1) % 3]);
            const Jet here = field.in(n / 3, mesh.vertices()[a].at * 0.3 + mesh.vertices()[b].at * 0.7);
            const Jet there = seen.try_emplace({a, b}, here).first->second;
            for (int order = 0; order < 3; ++order)
                ASSERT_NEAR(here[order], there[order], 1e-10 * (1 + std::hypot(here[1], here[2])));
        }
    }
}

TEST(Element, SolvesPoissonAtFifthOrder) {
    const auto exact = [](Xz at) { return std::sin(2 * pi * at.x) * std::sin(pi * at.z); };
    const auto error = [&](int cells) {
        const Space space = slab(box(cells, 0.15));
        const auto u = ScalarProblem(space, "poisson", {.value = 1}).solve([&](const Patch&, const Sample& sample) {
            return 5 * pi * pi * exact(sample.at);
        });
        const HostField field(space.mesh(), space.triangles(), u.data());
        return std::sqrt(integral(
            space.mesh(), [&](int triangle, Xz at) { return std::pow(field.in(triangle, at)[0] - exact(at), 2); }));
    };
    EXPECT_GT(std::log2(error(7) / error(28)) / 2, 4.7);
}

TEST(Element, IsOfFourthOrderAlongPhi) {
    const auto error = [](int planes) {
        const Space space(box(1), Toroidal::of_wedges(true, 2 * pi, planes), comm::Communicator(MPI_COMM_SELF));
        std::vector<double> dofs(space.vector_size(1));
        const double width = 2 * pi / planes;
        for (int node = 0; node < space.node_count(); ++node) {
            dofs[node * space.node_dofs()] = std::sin(node % planes * width);
            dofs[node * space.node_dofs() + vertex_dofs] = std::cos(node % planes * width) * width;
        }
        const auto values =
            Assembler(space, Model(elliptic_form(), 1)).fields({to_device(dofs).data()}, space.volume());
        double largest = 0;
        for (std::size_t n = 0; n < values.size() / row_size; ++n) {
            const int plane = space.volume().on_host[n / 5].plane;
            const double phi = plane * width + space.toroidal().angle[n % 5];
            largest = std::max(largest, std::abs(values[n * row_size] - std::sin(phi)));
        }
        return largest;
    };
    EXPECT_NEAR(std::log2(error(10) / error(20)), 4, 0.1);
}

TEST(Element, BendsAPlateWithoutTheParadoxOfPolygons) {
    const Space space = slab(exec::on_gpu && everyone().size() == 1 ? disc(80, 500) : disc(9, 56));
    const auto centre = [&](const Constraints& edge) {
        return ScalarProblem(space, "plate", edge).solve([](const Patch&, const Sample&) { return 1; })[0];
    };
    EXPECT_NEAR(centre({.value = 1}) * 64 / 5, 1, 5e-3);
    EXPECT_NEAR(centre({.value = 1, .slope = 1}) * 64, 1, 5e-3);
}

TEST(Element, NamesASingularSystem) {
    const Space space = slab(box(3));
    try {
        ScalarProblem(space, "poisson").solve([](const Patch&, const Sample&) { return 1; });
        FAIL() << "a load that nothing balances has no solution";
    } catch (const RunError& error) {
        EXPECT_NE(std::string(error.what()).find("poisson"), std::string::npos) << error.what();
    }
}

}  // namespace
}  // namespace flumen::xmhd
