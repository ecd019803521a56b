#pragma once

#include <numbers>
#include <random>

#include "comm/communicator.hpp"
#include "solvers/xmhd/mesh/structured.hpp"

namespace flumen::xmhd {

inline constexpr double pi = std::numbers::pi;

inline comm::Communicator everyone() { return comm::Communicator(MPI_COMM_WORLD); }

inline std::vector<double> even_steps(double lower, double upper, int cells) {
    return graded(lower, upper, cells, [](double) { return 1; });
}

/// From (1, 0) to (2, `height`), with the inner vertices moved at random by up to `shake` of a cell.
inline Mesh box(int cells, double shake = 0, double height = 1) {
    const Mesh regular = rectangle_mesh(even_steps(1, 2, cells), even_steps(0, height, cells), {false, false});
    auto vertices = regular.vertices();
    std::mt19937 bits(7);
    std::uniform_real_distribution<> shift(-shake / cells, shake / cells);
    for (Vertex& vertex : vertices)
        if (vertex.place == Vertex::inside) vertex.at = vertex.at + Xz{shift(bits), height * shift(bits)};
    return {vertices, regular.triangles(), false};
}

/// Of radius 1.
inline Mesh disc(int rings, int sectors, Xz centre = {}) {
    std::vector<Xz> points;
    points.reserve(2048);
    for (int n = 0; n < 2048; ++n) points.push_back(centre + Xz{std::cos(pi * n / 1024), std::sin(pi * n / 1024)});
    const auto shape = [&](double radius, Xz wall) { return centre + (wall - centre) * radius; };
    return ring_mesh(Contour(points), shape, even_steps(0, 1, rings), sectors);
}

}  // namespace flumen::xmhd
