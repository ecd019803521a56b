#include "solvers/xmhd/mesh/gmsh.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <memory>
#include <sstream>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"
#include "io/files.hpp"
#include "solvers/xmhd/mesh/structured.hpp"

namespace flumen::xmhd {
namespace {

constexpr std::array zone_names{"plasma", "conductor", "vacuum"};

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
        read_zone_tags(has_blocks);
        seek("$Nodes");
        for (double left = numbers(1)[0]; left > 0; --left) has_blocks ? read_node_block() : read_node();
        seek("$Elements");
        for (double left = numbers(1)[0]; left > 0; --left) {
            const auto head = numbers(4);
            if (!has_blocks) add_element(head[1], head);
            for (double more = has_blocks ? head[3] : 0; more > 0; --more) add_element(head[2], numbers(2));
            zones.resize(triangles.size(), zone_of_tag_[has_blocks ? head[1] : head[3]]);
        }
        if (triangles.empty()) refuse("the file has no triangles");
    }

    std::vector<Vertex> vertices;  // only those that triangles use
    std::vector<Triangle> triangles;
    std::vector<Vertex::Zone> zones;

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

    /// Format 2.2 tags a triangle with its physical surface, and 4.1 with its surface.
    void read_zone_tags(bool has_blocks) {
        if (std::ranges::count(lines_, "$PhysicalNames", config::trimmed) == 0) return;
        seek("$PhysicalNames");
        for (double left = numbers(1)[0]; left > 0; --left) {
            const auto row = numbers(2);
            const std::string line = config::lower_case(lines_[line_ - 1]);
            for (const auto zone : {Vertex::conductor, Vertex::vacuum})
                if (row[0] == 2 && line.find(fmt::format("\"{}\"", zone_names[zone])) != std::string::npos)
                    zone_of_tag_[row[1]] = zone;
        }
        if (!has_blocks || zone_of_tag_.empty()) return;
        auto physical = std::exchange(zone_of_tag_, {});
        seek("$Entities");
        const auto counts = numbers(4);
        for (double left = counts[0] + counts[1]; left > 0; --left) numbers(1);
        for (double left = counts[2]; left > 0; --left)
            if (const auto row = numbers(9); row[7] > 0) zone_of_tag_[row[0]] = physical[row[8]];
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
    std::map<double, Vertex::Zone> zone_of_tag_;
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

Contour spline_through(const std::vector<Vertex>& vertices, const std::vector<int>& loop) {
    std::vector<Xz> points;
    points.reserve(loop.size());
    for (const int vertex : loop) points.push_back(vertices[vertex].at);
    for (std::size_t n = 0; n < points.size(); ++n) {
        const Xz middle = points[(n + 1) % points.size()];
        if (dot((middle - points[n]).unit(), (points[(n + 2) % points.size()] - middle).unit()) < 0.49)
            throw InputError("the wall turns by over 60 degrees at {}, but must be smooth", to_string(middle));
    }
    return Contour(points);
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

Mesh read_gmsh(const std::string& text, const std::string& file_name, const std::vector<Contour>& walls) {
    MshReader file(text, file_name);
    auto& vertices = file.vertices;
    std::array<double, zone_names.size()> areas{};
    for (std::size_t n = 0; n < file.triangles.size(); ++n) {
        const auto [a, b, c] = file.triangles[n];
        areas[file.zones[n]] += cross(vertices[b].at - vertices[a].at, vertices[c].at - vertices[a].at);
    }
    try {
        if (areas[Vertex::plasma] == 0) throw InputError("no triangle lies in the plasma");
        std::vector<Triangle> within;
        for (std::size_t zone = 0; zone < areas.size(); ++zone) {
            if (areas[zone] == 0) continue;
            for (std::size_t n = 0; n < file.triangles.size(); ++n) {
                if (file.zones[n] != static_cast<int>(zone)) continue;
                if (areas[zone] < 0) std::swap(file.triangles[n][1], file.triangles[n][2]);
                within.push_back(file.triangles[n]);
            }
            const auto loop = wall_loop(within);
            const Contour curve = walls.empty() ? spline_through(vertices, loop) : walls[zone];
            for (const int vertex : loop)
                vertices[vertex] = curve.wall_vertex(curve.parameter_nearest(vertices[vertex].at));
        }
        return split_into_zones(vertices, std::move(file.triangles), file.zones);
    } catch (const InputError& error) {
        throw InputError("{}: {}", file_name, error.what());
    }
}

}  // namespace flumen::xmhd
