#include "solvers/xmhd/mesh/gmsh.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>

#include "config/error.hpp"
#include "config/text.hpp"
#include "io/files.hpp"
#include "solvers/xmhd/mesh/structured.hpp"

namespace flumen::xmhd {
namespace {

/// The wall as straight sides between its vertices, and the sizes on a grid that covers it.
std::string geometry_script(const Contour& wall, const std::function<double(Xz)>& size) {
    const auto spacing = [&](double at) {
        return size(wall.at(at)) / (wall.at(at + 1e-6) - wall.at(at)).length() * 1e-6;
    };
    double wanted = 0;
    Xz lower = wall.at(0);
    Xz upper = lower;
    for (int n = 0; n < 1000; ++n) {
        wanted += 1e-3 / spacing(1e-3 * n);
        const Xz point = wall.at(1e-3 * n);
        lower = {std::min(lower.x, point.x), std::min(lower.z, point.z)};
        upper = {std::max(upper.x, point.x), std::max(upper.z, point.z)};
    }
    const int count = std::max(8, static_cast<int>(std::min(wanted, 1e4)));
    const auto parameters = graded(0, 1, count, spacing);
    std::string script;
    for (int n = 0; n < count; ++n)
        script +=
            fmt::format("Point({}) = {{{}, {}, 0}};\n", n + 1, wall.at(parameters[n]).x, wall.at(parameters[n]).z);
    for (int n = 0; n < count; ++n) script += fmt::format("Line({0}) = {{{0}, {1}}};\n", n + 1, (n + 1) % count + 1);
    script += fmt::format(
        "Transfinite Curve{{1:{0}}} = 2;\nCurve Loop(1) = {{1:{0}}};\nPlane Surface(1) = {{1}};\n"
        "Mesh.MeshSizeExtendFromBoundary = 0;\nMesh.MeshSizeFromPoints = 0;\nView \"size\" {{\n",
        count);
    constexpr int cells = 120;
    const Xz step = (upper - lower) * (1.0 / (cells - 2));
    for (int n = 0; n < cells * cells; ++n) {
        std::string places;
        std::string sizes;
        for (const auto& [i, k] : {std::pair{-1, -1}, {0, -1}, {0, 0}, {-1, 0}}) {
            const int row = n / cells;
            const Xz point = lower + Xz{step.x * (n % cells + i), step.z * (row + k)};
            places += fmt::format(",{},{},0", point.x, point.z);
            sizes += fmt::format(",{}", size(point));
        }
        script += fmt::format("SQ({}){{{}}};\n", places.substr(1), sizes.substr(1));
    }
    return script + "};\nBackground Mesh View[0];\n";
}

class MshReader {
public:
    MshReader(const std::string& text, std::string name) : lines_(config::split(text, '\n')), name_(std::move(name)) {
        seek("$MeshFormat");
        const auto format = numbers(2);
        if ((format[0] != 2.2 && format[0] != 4.1) || format[1] != 0) refuse("save it as ASCII, in format 2.2 or 4.1");
        const bool has_blocks = format[0] > 4;
        seek("$Nodes");
        for (double left = numbers(1)[0]; left > 0; --left) has_blocks ? read_node_block() : read_node();
        seek("$Elements");
        for (double left = numbers(1)[0]; left > 0; --left) {
            const auto head = numbers(4);
            if (!has_blocks) add_element(head[1], head);
            for (double more = has_blocks ? head[3] : 0; more > 0; --more) add_element(head[2], numbers(2));
        }
        if (triangles.empty()) refuse("the file has no triangles");
    }

    std::vector<Vertex> vertices;  // only those that triangles use
    std::vector<Triangle> triangles;

private:
    [[noreturn]] void refuse(const std::string& cause) const { throw InputError("{}:{}: {}", name_, line_, cause); }

    void seek(const std::string& section) {
        do {
            if (line_ == lines_.size()) refuse("the file has no section " + section);
        } while (config::trimmed(lines_[line_++]) != section);
    }

    std::vector<double> numbers(std::size_t least) {
        if (line_ == lines_.size()) refuse("the file is cut short");
        std::istringstream words(lines_[line_++]);
        std::vector<double> values;
        for (double value = 0; words >> value;) values.push_back(value);
        if (values.size() < least) refuse(fmt::format("expected {} numbers", least));
        return values;
    }

    void read_node() {
        const auto row = numbers(4);
        nodes_[row[0]] = {row[1], row[2]};
    }

    void read_node_block() {
        std::vector<double> tags;
        for (double left = numbers(4)[3]; left > 0; --left) tags.push_back(numbers(1)[0]);
        for (const double tag : tags) {
            const auto row = numbers(3);
            nodes_[tag] = {row[0], row[1]};
        }
    }

    void add_element(double type, const std::vector<double>& row) {
        if (type == 1 || type == 15) return;  // a line or a point
        if (type != 2 || row.size() < 4) refuse("only triangles with three nodes can be used");
        Triangle& triangle = triangles.emplace_back();
        for (int corner = 0; corner < 3; ++corner) {
            const double tag = row[row.size() - 3 + corner];
            if (!nodes_.contains(tag)) refuse(fmt::format("there is no node {}", tag));
            const auto [entry, is_new] = used_.try_emplace(tag, static_cast<int>(vertices.size()));
            if (is_new) vertices.push_back({.at = nodes_[tag]});
            triangle[corner] = entry->second;
        }
    }

    std::vector<std::string> lines_;
    std::string name_;
    std::size_t line_ = 0;
    std::map<double, Xz> nodes_;
    std::map<double, int> used_;
};

/// The vertices of the wall, anticlockwise.
std::vector<int> wall_loop(const std::vector<Triangle>& triangles) {
    const auto sides = open_sides(triangles);
    std::vector<int> loop;
    for (auto side = sides.begin(); side != sides.end() && loop.size() <= sides.size();) {
        loop.push_back((*side)[0]);
        if ((*side)[1] == loop[0]) break;
        side = std::ranges::lower_bound(sides, std::array{(*side)[1], 0});
    }
    if (loop.size() != sides.size() || loop.size() < 4)
        throw InputError("the mesh is folded, or has holes or several pieces: its edge is not one closed curve");
    return loop;
}

}  // namespace

std::string run_gmsh(const Contour& wall, const std::function<double(Xz)>& size) {
    std::string folder = (io::fs::temp_directory_path() / "flumen-gmsh-XXXXXX").string();
    if (mkdtemp(folder.data()) == nullptr) io::cannot_write(folder);
    const std::shared_ptr<void> remover(nullptr, [&](void*) { io::fs::remove_all(folder); });
    const std::string script = folder + "/mesh.geo";
    io::write_file(script, geometry_script(wall, size));
    const std::array<const char*, 8> words{"gmsh", "-2", "-v", "1", "-format", "msh2", script.c_str(), nullptr};
    pid_t child = 0;
    int status = 0;
    if (posix_spawnp(&child, words[0], nullptr, nullptr, const_cast<char* const*>(words.data()), environ) != 0)
        throw InputError("needs the program gmsh, which is not on PATH; install it, or give a mesh as mesh.file");
    if (waitpid(child, &status, 0) < 0 || status != 0) throw InputError("Gmsh could not fill the wall with triangles");
    return io::read_file(folder + "/mesh.msh");
}

Mesh read_gmsh(const std::string& text, const std::string& file_name, const Contour* wall) {
    MshReader file(text, file_name);
    auto& vertices = file.vertices;
    double area = 0;
    for (const auto& [a, b, c] : file.triangles)
        area += cross(vertices[b].at - vertices[a].at, vertices[c].at - vertices[a].at);
    for (Triangle& triangle : file.triangles)
        if (area < 0) std::swap(triangle[1], triangle[2]);
    try {
        const auto loop = wall_loop(file.triangles);
        std::vector<Xz> points;
        points.reserve(loop.size());
        for (const int vertex : loop) points.push_back(vertices[vertex].at);
        for (std::size_t n = 0; n < points.size() && wall == nullptr; ++n) {
            const Xz middle = points[(n + 1) % points.size()];
            if (dot((middle - points[n]).unit(), (points[(n + 2) % points.size()] - middle).unit()) < 0.49)
                throw InputError("the wall turns by over 60 degrees at {}, but must be smooth", to_string(middle));
        }
        const Contour curve = wall != nullptr ? *wall : Contour(points);
        for (const int vertex : loop)
            vertices[vertex] = curve.wall_vertex(curve.parameter_nearest(vertices[vertex].at));
        return {std::move(vertices), std::move(file.triangles), true};
    } catch (const InputError& error) {
        throw InputError("{}: {}", file_name, error.what());
    }
}

}  // namespace flumen::xmhd
