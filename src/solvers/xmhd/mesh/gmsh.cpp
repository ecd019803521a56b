#include "solvers/xmhd/mesh/gmsh.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "config/error.hpp"
#include "io/files.hpp"
#include "solvers/xmhd/mesh/structured.hpp"

namespace flumen::xmhd {
namespace {

/// The parameters of a wall's vertices. Along a conductor they are so close that no curved side folds its triangle.
std::vector<double> wall_parameters(const Contour& wall, const std::function<double(Xz)>& size, double thickness) {
    const auto spacing = [&](double at) {
        double side = size(wall.at(at));
        for (int n = -4; n <= 4 && thickness > 0; ++n) {
            const Vertex near = wall.wall_vertex(at + 2e-3 * n);
            side = std::min(side, 0.8 * std::sqrt(thickness / (std::abs(near.curvature) + 1e-30)) +
                                      0.3 * (near.at - wall.at(at)).length());
        }
        return side / (wall.at(at + 1e-6) - wall.at(at)).length() * 1e-6;
    };
    double wanted = 0;
    for (int n = 0; n < 1000; ++n) wanted += 1e-3 / spacing(1e-3 * n);
    auto parameters = graded(0, 1, std::max(8, static_cast<int>(std::min(wanted, 1e4))), spacing);
    parameters.pop_back();
    return parameters;
}

/// The walls as straight sides between their vertices, and the sizes on a grid that covers them.
std::string geometry_script(const std::vector<Contour>& walls, const std::function<double(Xz)>& size) {
    const double thickness = walls.size() > 1 ? (walls[1].at(0) - walls[0].at(0)).length() : 0;
    std::string script;
    std::vector<double> parameters;
    for (int zone = 0, first = 1; zone < std::ssize(walls); ++zone, first += static_cast<int>(parameters.size())) {
        // The two faces of the conductor have their vertices opposite each other.
        if (zone != Vertex::conductor) parameters = wall_parameters(walls[zone], size, zone == 0 ? thickness : 0);
        const int count = static_cast<int>(parameters.size());
        for (int n = 0; n < count; ++n) {
            const Xz at = walls[zone].at(parameters[n]);
            script += fmt::format("Point({}) = {{{}, {}, 0}};\n", first + n, at.x, at.z);
        }
        for (int n = 0; n < count; ++n)
            script += fmt::format("Line({0}) = {{{0}, {1}}};\n", first + n, first + (n + 1) % count);
        script += fmt::format(
            "Transfinite Curve{{{0}:{1}}} = 2;\nCurve Loop({2}) = {{{0}:{1}}};\nPlane Surface({2}) = {{{2}{3}}};\n"
            "Physical Surface(\"{4}\") = {{{2}}};\n",
            first, first + count - 1, zone + 1, zone > 0 ? fmt::format(", {}", zone) : "", zone_names[zone]);
    }
    script += "Mesh.MeshSizeExtendFromBoundary = 0;\nMesh.MeshSizeFromPoints = 0;\nView \"size\" {\n";
    Xz lower = walls.back().at(0);
    Xz upper = lower;
    for (int n = 0; n < 1000; ++n) {
        const Xz point = walls.back().at(1e-3 * n);
        lower = {std::min(lower.x, point.x), std::min(lower.z, point.z)};
        upper = {std::max(upper.x, point.x), std::max(upper.z, point.z)};
    }
    constexpr int cells = 120;
    const Xz step = (upper - lower) * (1.0 / (cells - 2));
    std::vector<std::array<std::string, 2>> grid;  // each point, and the size there
    for (int k = -1; k < cells; ++k) {
        for (int i = -1; i < cells; ++i) {
            const Xz point = lower + Xz{step.x * i, step.z * k};
            grid.push_back({fmt::format(",{},{},0", point.x, point.z), fmt::format(",{}", size(point))});
        }
    }
    for (int n = 0; n < cells * cells; ++n) {
        std::string places;
        std::string sizes;
        for (const int corner : {0, 1, cells + 2, cells + 1}) {
            places += grid[n + n / cells + corner][0];
            sizes += grid[n + n / cells + corner][1];
        }
        script += fmt::format("SQ({}){{{}}};\n", places.substr(1), sizes.substr(1));
    }
    return script + "};\nBackground Mesh View[0];\n";
}

}  // namespace

std::string run_gmsh(const std::vector<Contour>& walls, const std::function<double(Xz)>& size) {
    std::string folder = (io::fs::temp_directory_path() / "flumen-gmsh-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) io::cannot_write(folder);
    const std::shared_ptr<void> remover(nullptr, [&](void*) { io::fs::remove_all(folder); });
    const std::string script = folder + "/mesh.geo";
    io::write_file(script, geometry_script(walls, size));
    const std::array<const char*, 8> words{"gmsh", "-2", "-v", "1", "-format", "msh2", script.c_str(), nullptr};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, words[0], nullptr, nullptr, const_cast<char* const*>(words.data()), environ) != 0)
        throw InputError("needs the program gmsh, which is not on PATH; install it, or give a mesh as mesh.file");
    if (waitpid(child, &status, 0) < 0 || status != 0) throw InputError("Gmsh could not fill the wall with triangles");
    return io::read_file(folder + "/mesh.msh");
}

}  // namespace flumen::xmhd
