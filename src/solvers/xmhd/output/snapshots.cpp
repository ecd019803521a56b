#include "solvers/xmhd/output/snapshots.hpp"

#include <algorithm>

#include "io/vtkhdf.hpp"
#include "run/storage_keys.hpp"

namespace flumen::xmhd {
namespace {

/// One rank's rows of a table.
template <class T>
struct Rows {
    std::string path;
    std::size_t width;
    std::vector<T> values{};
};

struct Content {
    io::UnstructuredCells cells{io::UnstructuredCells::triangle};
    std::vector<exec::FieldInfo> fields;
    std::vector<std::vector<double>> values;
    std::vector<Rows<double>> reals;
    std::vector<Rows<int>> integers;
    std::string description;
};

Patch subdivided(const Mesh& mesh, int triangle, int parts) {
    Patch patch{triangle, {}};
    for (int b = 0; b <= parts; ++b)
        for (int a = 0; a + b <= parts; ++a)
            patch.samples.push_back({mesh.map(triangle, 1.0 * a / parts, 1.0 * b / parts).at});
    return patch;
}

void add_cells(const std::vector<Patch>& patches, int parts, io::UnstructuredCells& cells) {
    const int points_each = (parts + 1) * (parts + 2) / 2;
    for (const Patch& patch : patches) {
        for (const Sample& sample : patch.samples)
            cells.points.insert(cells.points.end(), {sample.at.x, sample.at.z, 0});
        for (int row = parts, n = patch.triangle * points_each; row > 0; --row, ++n) {
            for (int a = 0; a < row; ++a, ++n) {
                cells.corners.insert(cells.corners.end(), {n, n + 1, n + row + 1});
                if (a + 1 < row) cells.corners.insert(cells.corners.end(), {n + 1, n + row + 2, n + row + 1});
            }
        }
    }
}

void add_equilibrium_flux(const Space& space, const std::vector<Patch>& patches, const std::vector<double>& equilibrium,
                          Content& content) {
    const Form& form = mhd_form();
    const HostField flux(space.mesh(), space.triangles(), &equilibrium[form.unknown("psi") * vertex_dofs],
                         form.unknown_count() * vertex_dofs);
    content.fields.push_back({"equilibrium_psi", "B0 L0^2"});
    auto& values = content.values.emplace_back();
    for (const Patch& patch : patches)
        for (const Sample& sample : patch.samples)
            values.push_back(flux.in(patch.triangle, sample.at)[0] +
                             (space.applied().at ? space.applied().at(sample.at).flux : 0));
}

/// The mesh, and u, ux, uz, uxx, uxz and uzz of each unknown at its vertices.
void add_unknowns(const Space& space, const std::vector<double>& values, Content& content) {
    const Mesh& mesh = space.mesh();
    const int vertices = space.ranks().is_root() ? mesh.vertex_count() : 0;
    Rows<double> places{"/flumen/vertices", 2};
    for (const Vertex& vertex : std::span(mesh.vertices()).first(vertices))
        places.values.insert(places.values.end(), {vertex.at.x, vertex.at.z});
    content.reals.push_back(places);
    Rows<int> corners{"/flumen/triangles", 3};
    for (int triangle = 0; triangle < mesh.triangle_count() && vertices > 0; ++triangle)
        for (const int corner : mesh.triangles()[triangle]) corners.values.push_back(corner);
    content.integers.push_back(corners);
    Rows<int> zones{"/flumen/zones", 1};
    for (const Vertex& vertex : std::span(mesh.vertices()).first(vertices)) zones.values.push_back(vertex.zone);
    content.integers.push_back(zones);
    const Form& form = mhd_form();
    const int sets = space.toroidal().depth;
    const int planes = space.toroidal().planes;
    for (int field = 0; field < form.unknown_count() * sets; ++field) {
        const char* suffix =
            (planes > 1 ? std::array{"", "_dphi"} : std::array{sets == 1 ? "" : "_re", "_im"})[field % sets];
        const double factor = planes > 1 && field % 2 == 1 ? planes / space.toroidal().period : 1;
        Rows<double> jets{fmt::format("/flumen/unknowns/{}{}", form.unknowns[field / sets], suffix), vertex_dofs};
        for (int node = 0; node < space.written_vertices() * planes; ++node)
            for (const double value : to_jet(mesh, space.held().numbers()[node / planes],
                                             &values[(node * form.unknown_count() * sets + field) * vertex_dofs]))
                jets.values.push_back(factor * value);
        content.reals.push_back(jets);
    }
}

io::fs::path write(const Content& content, io::Storage storage, const io::SnapshotInfo& info,
                   const comm::Communicator& ranks) {
    io::SnapshotFile file(info, "UnstructuredGrid", content.description, storage, ranks);
    for (const char* group : {"/VTKHDF/PointData", "/flumen/unknowns"}) file.add_group(group);
    file.write_cells(content.cells);
    const io::Box points = file.stacked(content.cells.points.size() / 3);
    for (std::size_t n = 0; n < content.fields.size(); ++n)
        file.write_field("/VTKHDF/PointData/" + content.fields[n].name, content.fields[n].unit, points,
                         content.values[n].data());
    for (const auto& rows : content.reals) file.write_rows(rows.path, rows.values, rows.width);
    for (const auto& rows : content.integers) file.write_rows(rows.path, rows.values, rows.width);
    return file.commit();
}

}  // namespace

std::vector<exec::FieldInfo> shown_fields(bool is_linear) {
    std::vector<exec::FieldInfo> fields;
    for (const char* suffix : is_linear ? std::vector{"_re", "_im"} : std::vector{""})
        for (const auto& [name, unit] : mhd_form().fields) fields.push_back({name + suffix, unit});
    return fields;
}

std::vector<config::Key> Snapshots::keys() {
    return {{.path = "output.subdivisions",
             .type = config::Type::integer,
             .help = "The parts into which each side of a triangle is cut for ParaView.",
             .fallback = "3",
             .range = {1, 5}},
            {.path = "output.phi",
             .help = "In 3D, the plane on which the fields are shown.",
             .fallback = "0",
             .range = {-1e6, 1e6}}};
}

Snapshots::Snapshots(const config::Section& output, std::vector<int> fields, bool is_3d)
    : fields_(std::move(fields)),
      phi_(is_3d ? output.number("phi") : 0),
      subdivisions_(static_cast<int>(output.integer("subdivisions"))),
      storage_(run::read_storage(output)) {}

run::StagedSnapshot Snapshots::stage(Assembler& assembler, const State& state, const Vector& unknowns,
                                     const Vector& equilibrium, const io::SnapshotInfo& info) {
    const Space& space = assembler.space();
    if (!region_) {
        std::vector<Patch> patches;
        for (const Patch& patch : space.volume().patches.on_host())
            patches.push_back(subdivided(space.mesh(), patch.triangle, subdivisions_));
        region_ = space.sampled_at(patches, phi_);
    }
    const auto& patches = region_->patches.on_host();
    Content content;
    add_cells(patches, subdivisions_, content.cells);
    add_unknowns(space, unknowns.download(), content);
    const bool is_linear = space.toroidal().kind == Toroidal::harmonic;
    const auto all = shown_fields(is_linear);
    const auto values = assembler.fields(state, *region_);
    for (const int field : fields_) {
        content.fields.push_back(all[field]);
        auto& own = content.values.emplace_back();
        for (std::size_t n = 0; n < patches.size(); ++n)
            std::copy_n(&values[(n * all.size() + field) * row_size], patches[n].samples.size(),
                        std::back_inserter(own));
    }
    if (is_linear) add_equilibrium_flux(space, patches, equilibrium.download(), content);
    content.description = info.describe(content.fields, {{"vertices", {1.0 * space.mesh().vertex_count()}},
                                                         {"triangles", {1.0 * space.mesh().triangle_count()}},
                                                         {"planes", {1.0 * space.toroidal().planes}},
                                                         {"phi", {phi_}}});
    return [content = std::move(content), storage = storage_, info](const comm::Communicator& ranks) {
        return std::vector{write(content, storage, info, ranks)};
    };
}

}  // namespace flumen::xmhd
