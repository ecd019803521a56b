#include "solvers/xmhd/mesh/msh_file.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <sstream>
#include <tuple>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::xmhd {
namespace {

class MshReader {
public:
    MshReader(const std::string& text, std::string name) : lines_(config::lines_of(text)), name_(std::move(name)) {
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
            if (!has_blocks) add_element(head[1], head, 3 + head[2]);
            for (double more = has_blocks ? head[3] : 0; more > 0; --more) add_element(head[2], numbers(2), 1);
            const bool has_tag = has_blocks || head[2] > 0;
            zones.resize(triangles.size(), has_tag ? zone_of_tag_[has_blocks ? head[1] : head[3]] : Vertex::plasma);
        }
        if (line_ == lines_.size() || config::trimmed(lines_[line_++]) != "$EndElements")
            refuse("expected $EndElements; is the file cut, or its count of elements wrong?");
        if (triangles.empty()) refuse("the file has no triangles");
    }

    std::vector<Vertex> vertices;  // only those that triangles use
    std::vector<Triangle> triangles;
    std::vector<Vertex::Zone> zones;

private:
    [[noreturn]] void refuse(const std::string& cause) const {
        throw InputError("{}:{}: {}", name_, std::max<std::size_t>(line_, 1), cause);
    }

    void seek(const std::string& section) {
        do {
            if (line_ == lines_.size()) refuse("the file has no section " + section);
        } while (config::trimmed(lines_[line_++]) != section);
    }

    std::vector<double> numbers(std::size_t least) {
        if (line_ == lines_.size()) refuse("the file is cut short");
        std::istringstream words(lines_[line_++]);
        std::vector<double> values;
        for (std::string word; words >> word && !word.starts_with('"');) {
            const auto value = config::to_number(word);
            if (!value || !std::isfinite(*value))
                refuse(fmt::format("expected {} numbers, but found \"{}\"", least, word.substr(0, 24)));
            values.push_back(*value);
        }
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
        const auto physical = std::exchange(zone_of_tag_, {});
        seek("$Entities");
        const auto counts = numbers(4);
        for (double left = counts[0] + counts[1]; left > 0; --left) numbers(1);
        for (double left = counts[2]; left > 0; --left) {
            const auto row = numbers(9);  // a surface, its box, and the count of its physical tags
            for (std::size_t n = 8; n < row.size() && static_cast<double>(n) < 8 + row[7]; ++n)
                if (physical.contains(row[n])) zone_of_tag_[row[0]] = physical.at(row[n]);
        }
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

    /// Its nodes come after so many other numbers.
    void add_element(double type, const std::vector<double>& row, double before) {
        if (type == 1 || type == 15) return;  // a line or a point
        if (type != 2 || row.size() < 4 || static_cast<double>(row.size()) != before + 3)
            refuse("only triangles with three nodes can be used");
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

/// Ranks take runs of the triangles and of the vertices, which should so lie together. Gmsh's are scattered.
void sort_upwards(std::vector<Vertex>& vertices, std::vector<Triangle>& triangles, std::vector<Vertex::Zone>& zones) {
    std::vector<std::tuple<Vertex::Zone, double, Triangle>> sorted;
    for (std::size_t n = 0; n < triangles.size(); ++n) {
        const auto [a, b, c] = triangles[n];
        sorted.emplace_back(zones[n], vertices[a].at.z + vertices[b].at.z + vertices[c].at.z, triangles[n]);
    }
    std::ranges::sort(sorted);
    const auto before = std::exchange(vertices, {});
    std::vector<int> numbers(before.size(), -1);
    for (std::size_t n = 0; n < sorted.size(); ++n) {
        std::tie(zones[n], std::ignore, triangles[n]) = sorted[n];
        for (int& vertex : triangles[n]) {
            if (numbers[vertex] < 0) {
                numbers[vertex] = static_cast<int>(vertices.size());
                vertices.push_back(before[vertex]);
            }
            vertex = numbers[vertex];
        }
    }
}

}  // namespace

Mesh read_gmsh(const std::string& text, const std::string& file_name, const std::vector<Contour>& walls) {
    MshReader file(text, file_name);
    auto& vertices = file.vertices;
    std::array<double, zone_names.size()> areas{};
    for (std::size_t n = 0; n < file.triangles.size(); ++n) {
        const auto [a, b, c] = file.triangles[n];
        areas[file.zones[n]] += cross(vertices[b].at - vertices[a].at, vertices[c].at - vertices[a].at);
    }
    try {
        if (areas[Vertex::plasma] == 0) throw InputError("the plasma has no triangles with an area in the x-y plane");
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
        sort_upwards(vertices, file.triangles, file.zones);
        return split_into_zones(vertices, std::move(file.triangles), file.zones);
    } catch (const InputError& error) {
        throw InputError("{}: {}", file_name, error.what());
    }
}

}  // namespace flumen::xmhd
