#include "solvers/xmhd/output/stored.hpp"

#include <algorithm>

namespace flumen::xmhd {
namespace {

constexpr std::size_t vertex_width = 6;

template <class T>
void write_rows(io::CheckpointWriter& checkpoint, const std::string& name, const Space& space,
                const std::vector<T>& values, std::size_t width) {
    const std::size_t rows = values.size() / width;
    checkpoint.write(name, "", io::Box::rows(rows, 0, space.ranks().is_root() ? rows : 0, width), values.data());
}

template <class T>
std::vector<T> read_rows(const io::CheckpointReader& checkpoint, const std::string& name, const std::string& count,
                         std::size_t width) {
    const auto rows = static_cast<std::size_t>(checkpoint.number(count));
    std::vector<T> values(rows * width);
    checkpoint.read(name, io::Box::rows(rows, 0, rows, width), values.data());
    return values;
}

HostVector read_vertices(const io::CheckpointReader& checkpoint, const std::string& name,
                         const std::vector<std::string>& unknowns, int first, int count) {
    const bool has_planes = checkpoint.manifest().numbers.contains(name + ".planes");
    HostVector vector(count, static_cast<int>(unknowns.size()), static_cast<int>(checkpoint.number(name + ".sets")),
                      has_planes ? static_cast<int>(checkpoint.number(name + ".planes")) : 1);
    const std::size_t planes = vector.planes;
    const std::size_t width = vector.sets * vertex_dofs;
    const auto box = io::Box::rows(static_cast<std::size_t>(checkpoint.number("mesh.vertices")) * planes,
                                   first * planes, count * planes, width);
    std::vector<double> field(box.size());
    for (std::size_t unknown = 0; unknown < unknowns.size() && count > 0; ++unknown) {
        if (!checkpoint.has(name + "/" + unknowns[unknown])) continue;
        checkpoint.read(name + "/" + unknowns[unknown], box, field.data());
        for (std::size_t n = 0; n < field.size(); ++n)
            vector.values[(n / width * unknowns.size() + unknown) * width + n % width] = field[n];
    }
    return vector;
}

}  // namespace

void save_mesh(io::CheckpointWriter& checkpoint, const Space& space) {
    const Mesh& mesh = space.mesh();
    checkpoint.manifest().numbers.insert({{"mesh.vertices", mesh.vertex_count()},
                                          {"mesh.triangles", mesh.triangle_count()},
                                          {"mesh.curved", mesh.is_curved() ? 1 : 0},
                                          {"mesh.period_x", mesh.period().x},
                                          {"mesh.period_z", mesh.period().z}});
    std::vector<double> vertices;
    std::vector<int> zones;
    for (const auto& [at, place, normal, curvature, zone, twin] : mesh.vertices()) {
        vertices.insert(vertices.end(), {at.x, at.z, static_cast<double>(place), normal.x, normal.z, curvature});
        zones.insert(zones.end(), {zone, twin});
    }
    std::vector<int> triangles;
    for (const Triangle& triangle : mesh.triangles())
        triangles.insert(triangles.end(), triangle.begin(), triangle.end());
    write_rows(checkpoint, "mesh/vertices", space, vertices, vertex_width);
    write_rows(checkpoint, "mesh/zones", space, zones, 2);
    write_rows(checkpoint, "mesh/triangles", space, triangles, 3);
}

Mesh load_mesh(const io::CheckpointReader& checkpoint) {
    const auto rows = read_rows<double>(checkpoint, "mesh/vertices", "mesh.vertices", vertex_width);
    const auto corners = read_rows<int>(checkpoint, "mesh/triangles", "mesh.triangles", 3);
    std::vector<Vertex> vertices;
    for (const double* row = rows.data(); row != rows.data() + rows.size(); row += vertex_width)
        vertices.push_back({{row[0], row[1]}, static_cast<Vertex::Place>(row[2]), {row[3], row[4]}, row[5]});
    if (checkpoint.has("mesh/zones")) {
        const auto zones = read_rows<int>(checkpoint, "mesh/zones", "mesh.vertices", 2);
        for (std::size_t n = 0; n < vertices.size(); ++n) {
            vertices[n].zone = static_cast<Vertex::Zone>(zones[2 * n]);
            vertices[n].twin = zones[2 * n + 1];
        }
    }
    std::vector<Triangle> triangles;
    for (std::size_t n = 0; n < corners.size(); n += 3)
        triangles.push_back({corners[n], corners[n + 1], corners[n + 2]});
    return {std::move(vertices),
            std::move(triangles),
            checkpoint.number("mesh.curved") != 0,
            {checkpoint.number("mesh.period_x"), checkpoint.number("mesh.period_z")}};
}

void save_vector(io::CheckpointWriter& checkpoint, const std::string& name, const Space& space, const Vector& vector,
                 const std::vector<std::string>& unknowns) {
    const std::size_t planes = space.toroidal().planes;
    if (planes > 1) checkpoint.manifest().numbers[name + ".planes"] = space.toroidal().planes;
    checkpoint.manifest().numbers[name + ".sets"] = space.toroidal().depth;
    const std::size_t width = space.node_dofs();
    const auto box = io::Box::rows(space.mesh().vertex_count() * planes, space.held().first_owned() * planes,
                                   space.written_vertices() * planes, width);
    const auto values = vector.download();
    std::vector<double> field(box.size());
    for (std::size_t unknown = 0; unknown < unknowns.size(); ++unknown) {
        for (std::size_t n = 0; n < field.size(); ++n)
            field[n] = values[(n / width * unknowns.size() + unknown) * width + n % width];
        checkpoint.write(name + "/" + unknowns[unknown], "", box, field.data());
    }
}

Vector resume_vector(const io::CheckpointReader& checkpoint, const std::string& name, const Space& space,
                     const std::vector<std::string>& unknowns) {
    const HeldVertices& held = space.held();
    auto values = read_vertices(checkpoint, name, unknowns, held.first_owned(), held.owned()).values;
    values.resize(space.vector_size(static_cast<int>(unknowns.size())));
    Vector vector = to_device(values);
    held.fill_halo(vector.data(), space.selection(static_cast<int>(unknowns.size())));
    return vector;
}

HostVector load_vector(const io::CheckpointReader& checkpoint, const std::string& name,
                       const std::vector<std::string>& unknowns) {
    return read_vertices(checkpoint, name, unknowns, 0, static_cast<int>(checkpoint.number("mesh.vertices")));
}

HostVector transfer(const HostVector& stored, const Mesh& from, Projector& project, Mask which,
                    const Constraints& constraints) {
    const Mesh& to = project.space().mesh();
    for (const Vertex& vertex : to.vertices()) {
        const int triangle = from.nearest(vertex.at, vertex.zone);
        const Xz centre = from.map(triangle, 1.0 / 3, 1.0 / 3).at;
        const auto found = from.find(vertex.at + (centre - vertex.at) * 0.1);
        if (!found || (vertex.twin < 0 && from.zone(*found) != vertex.zone))
            throw InputError("--from: the mesh reaches {}, outside that of the earlier run, or its zone",
                             to_string(vertex.at));
    }
    const auto triangles = bell_triangles(from);
    HostVector moved(to.vertex_count(), stored.unknowns, stored.sets, stored.planes);
    for (int unknown = 0; unknown < stored.unknowns; ++unknown) {
        for (int part = 0; part < stored.sets * stored.planes && has_bit(which, unknown); ++part) {
            const int set = part % stored.sets;
            const int plane = part / stored.sets;
            const HostField field(from, triangles, stored.first(unknown, set, plane), stored.stride());
            const auto value = [&](const Patch& patch, const Sample& sample) {
                return field.in(from.nearest(sample.at, to.zone(patch.triangle)), sample.at)[0];
            };
            moved.add(unknown, set, project(value, "the earlier run", constraints.of(unknown)), plane);
        }
    }
    return moved;
}

}  // namespace flumen::xmhd
