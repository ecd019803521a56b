#include "solvers/xmhd/output/snapshots.hpp"

#include <numeric>

#include "io/hdf5.hpp"

namespace flumen::xmhd {
namespace {

/// One rank's rows of a table.
template <class T>
struct Rows {
    std::string path;
    std::size_t width;
    std::vector<T> values{};

    void write(io::Hdf5File& file, const comm::Communicator& ranks) const {
        const auto count = static_cast<std::int64_t>(values.size() / width);
        io::Box box = io::Box::rows(ranks.sum(count), ranks.sum_before(count), count, width);
        for (auto* sizes : {&box.shape, &box.start, &box.count}) sizes->resize(width == 1 ? 1 : 2);
        file.write(path, box, values.data());
    }
};

struct Content {
    std::vector<Rows<double>> reals;
    std::vector<Rows<int>> integers;
    Rows<std::uint8_t> types{"/VTKHDF/Types", 1};
    std::string description;
};

Patch subdivided(const Mesh& mesh, int triangle, int parts) {
    Patch patch{triangle, {}};
    for (int b = 0; b <= parts; ++b)
        for (int a = 0; a + b <= parts; ++a)
            patch.samples.push_back({mesh.map(triangle, 1.0 * a / parts, 1.0 * b / parts).at});
    return patch;
}

void add_cells(const Space& space, const std::vector<Patch>& patches, int parts, Content& content) {
    Rows<double> points{"/VTKHDF/Points", 3};
    Rows<int> corners{"/VTKHDF/Connectivity", 1};
    const int points_each = (parts + 1) * (parts + 2) / 2;
    for (const Patch& patch : patches) {
        for (const Sample& sample : patch.samples)
            points.values.insert(points.values.end(), {sample.at.x, sample.at.z, 0});
        for (int row = parts, n = patch.triangle * points_each; row > 0; --row, ++n) {
            for (int a = 0; a < row; ++a, ++n) {
                corners.values.insert(corners.values.end(), {n, n + 1, n + row + 1});
                if (a + 1 < row) corners.values.insert(corners.values.end(), {n + 1, n + row + 2, n + row + 1});
            }
        }
    }
    constexpr std::uint8_t vtk_triangle = 5;
    content.types.values.assign(corners.values.size() / 3, vtk_triangle);
    const int triangles = space.mesh().triangle_count();
    const int cells = triangles * parts * parts;
    std::vector<int> offsets(cells + 1);
    for (int cell = 0; cell <= cells; ++cell) offsets[cell] = 3 * cell;
    content.reals.push_back(points);
    content.integers.push_back(corners);
    for (Rows<int> whole : {Rows<int>{"/VTKHDF/Offsets", 1, offsets},
                            {"/VTKHDF/NumberOfPoints", 1, {triangles * points_each}},
                            {"/VTKHDF/NumberOfCells", 1, {cells}},
                            {"/VTKHDF/NumberOfConnectivityIds", 1, {3 * cells}}}) {
        if (!space.ranks().is_root()) whole.values.clear();
        content.integers.push_back(whole);
    }
}

/// The mesh, and u, ux, uz, uxx, uxz and uzz of each unknown at its vertices; the root writes them.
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
    const Form& form = mhd_form();
    const int sets = space.toroidal().depth;
    for (int field = 0; field < form.unknown_count() * sets; ++field) {
        const char* suffix = sets == 1 ? "" : field % 2 == 0 ? "_re" : "_im";
        Rows<double> jets{fmt::format("/flumen/unknowns/{}{}", form.unknowns[field / sets], suffix), vertex_dofs};
        for (int vertex = 0; vertex < vertices; ++vertex)
            for (const double value :
                 to_jet(mesh, vertex, &values[(vertex * form.unknown_count() * sets + field) * vertex_dofs]))
                jets.values.push_back(value);
        content.reals.push_back(jets);
    }
}

io::fs::path write(const Content& content, const io::SnapshotInfo& info, const comm::Communicator& ranks) {
    io::fs::path path = info.folder / (info.name + ".vtkhdf");
    io::Hdf5File file(io::partial(path), ranks);
    for (const char* group : {"/VTKHDF", "/VTKHDF/PointData", "/flumen", "/flumen/unknowns"}) file.add_group(group);
    file.set_attribute<int>("/VTKHDF", "Version", std::array{2, 0});
    file.set_attribute("/VTKHDF", "Type", "UnstructuredGrid");
    file.set_attribute<double>("/flumen", "time", {&info.time, 1});
    file.write_text(io::description_dataset, content.description);
    file.write_text("/flumen/case", info.case_text);
    for (const auto& rows : content.reals) rows.write(file, ranks);
    for (const auto& rows : content.integers) rows.write(file, ranks);
    content.types.write(file, ranks);
    file.close();
    ranks.barrier();
    ranks.on_root([&] {
        io::flush_to_disk(io::partial(path));
        io::move_into_place(path);
    });
    return path;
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
             .range = {1, 5}}};
}

Snapshots::Snapshots(const config::Section& output, std::vector<int> fields)
    : fields_(std::move(fields)), subdivisions_(static_cast<int>(output.integer("subdivisions"))) {}

run::StagedSnapshot Snapshots::stage(Assembler& assembler, const State& state, const Vector& unknowns,
                                     const io::SnapshotInfo& info) {
    const Space& space = assembler.space();
    if (!region_) {
        std::vector<Patch> patches;
        for (const Patch& own : space.volume().patches.on_host())
            patches.push_back(subdivided(space.mesh(), own.triangle, subdivisions_));
        region_ = space.sampled_at(patches);
    }
    const auto& patches = region_->patches.on_host();
    Content content;
    add_cells(space, patches, subdivisions_, content);
    add_unknowns(space, unknowns.download(), content);
    const auto all = shown_fields(space.toroidal().kind == Toroidal::harmonic);
    const auto values = assembler.fields(state, *region_);
    std::vector<exec::FieldInfo> chosen;
    for (const int field : fields_) {
        Rows<double> rows{"/VTKHDF/PointData/" + chosen.emplace_back(all[field]).name, 1};
        for (std::size_t n = 0; n < patches.size(); ++n)
            std::copy_n(&values[(n * all.size() + field) * row_size], patches[n].samples.size(),
                        std::back_inserter(rows.values));
        content.reals.push_back(rows);
    }
    content.description = info.describe(chosen, {{"vertices", {1.0 * space.mesh().vertex_count()}},
                                                 {"triangles", {1.0 * space.mesh().triangle_count()}}});
    return [content = std::move(content), info](const comm::Communicator& ranks) {
        return std::vector{write(content, info, ranks)};
    };
}

}  // namespace flumen::xmhd
