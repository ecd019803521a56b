#include "solvers/gk/output/snapshot.hpp"

#include <map>

#include "io/vtkhdf.hpp"

namespace flumen::gk {
namespace {

/// A rank's rows of the lists that run through the planes, and their place among all ranks'.
class Rows {
public:
    Rows(std::size_t count, const comm::Communicator& ranks)
        : count_(count),
          first_(ranks.sum_before(static_cast<std::int64_t>(count))),
          total_(ranks.sum(static_cast<std::int64_t>(count))) {}

    io::Box flat() const { return {{total_}, {first_}, {count_}}; }

private:
    std::size_t count_;
    std::size_t first_;
    std::size_t total_;
};

int written_planes(const Mesh& mesh) { return mesh.split().leads_planes() ? mesh.view().planes : 0; }

/// Calls `visit(plane, point)` for the active points that this rank writes, row by row.
template <class Visit>
void each_cell(const Mesh& mesh, const Visit& visit) {
    for (int k = 0; k < written_planes(mesh); ++k)
        for (int point = 0; point < mesh.plane(k).size(); ++point)
            if (mesh.plane(k).kinds[point] == kind::active) visit(k, point);
}

io::UnstructuredCells shapes_of(const Mesh& mesh, const comm::Communicator& ranks) {
    const Geometry& geometry = mesh.geometry();
    std::vector<double> corners;
    std::vector<int> connectivity;
    // A corner is named by the point above it and to its right, which the stencils keep.
    std::vector<int> numbers(mesh.view().size(), -1);
    each_cell(mesh, [&](int k, int point) {
        const Plane& plane = mesh.plane(k);
        const int above = plane.rows[point][2];
        for (const int namer : {point, point + 1, above + 1, above}) {
            int& number = numbers[mesh.view().spot(k, namer).index];
            if (number < 0) {
                number = static_cast<int>(corners.size() / 3);
                const auto [x, y] = geometry.lattice.at(plane.sites[namer]) - 0.5 * geometry.lattice.spacing;
                const double z = mesh.view().z(k);
                const auto at =
                    geometry.is_torus ? std::array{x * std::cos(z), x * std::sin(z), y} : std::array{x, y, z};
                corners.insert(corners.end(), at.begin(), at.end());
            }
            connectivity.push_back(number);
        }
    });
    const auto first = static_cast<int>(ranks.sum_before(std::ssize(corners) / 3));
    for (int& number : connectivity) number += first;
    return {io::UnstructuredCells::quadrilateral, std::move(corners), std::move(connectivity)};
}

/// Calls `write(name, unit, box, values)` for what analysis needs of the mesh.
template <class Write>
void write_mesh(const Mesh& mesh, const Rows& cells, const comm::Communicator& ranks, const Write& write) {
    std::map<std::string, std::vector<double>> columns{{"R", {}}, {"Z", {}}, {"psi", {}}, {"rho", {}}, {"volume", {}}};
    each_cell(mesh, [&](int k, int point) {
        const Place& place = mesh.plane(k).places[point];
        columns["R"].push_back(place.x);
        columns["Z"].push_back(place.y);
        columns["psi"].push_back(place.psi);
        columns["rho"].push_back(place.rho);
        columns["volume"].push_back(mesh.view().cell_volume * mesh.plane(k).metrics[point].radius);
    });
    for (const auto& [name, values] : columns)
        write(name, name == "volume" ? "L0^3" : (name.size() == 1 ? "L0" : ""), cells.flat(), values.data());
    std::vector<double> angles;
    std::vector<int> counts;
    for (int k = 0; k < written_planes(mesh); ++k) {
        angles.push_back(mesh.view().z(k));
        counts.push_back(static_cast<int>(mesh.plane(k).active.size()));
    }
    const Rows planes(angles.size(), ranks);
    write("planes", mesh.geometry().is_torus ? "rad" : "L0", planes.flat(), angles.data());
    write("counts", "cells", planes.flat(), counts.data());
}

struct Staged {
    const Mesh& mesh;
    io::SnapshotInfo info;
    std::vector<exec::FieldInfo> fields;
    std::vector<std::vector<double>> values;

    std::string description() const {
        const Geometry& geometry = mesh.geometry();
        return info.describe(fields,
                             {{"points_and_planes", {static_cast<double>(mesh.active_points()), 1.0 * geometry.planes}},
                              {"spacing", {geometry.lattice.spacing.r, geometry.lattice.spacing.z}}});
    }

    io::fs::path write_vtkhdf(io::Storage storage, const comm::Communicator& ranks) const {
        const Rows cells(values.front().size(), ranks);
        io::SnapshotFile file(info, "UnstructuredGrid", description(), storage, ranks);
        for (const char* group : {"/VTKHDF/CellData", "/flumen/mesh"}) file.add_group(group);
        file.write_cells(shapes_of(mesh, ranks));
        write_mesh(mesh, cells, ranks,
                   [&](const std::string& name, const std::string& unit, const io::Box& box, const auto* numbers) {
                       file.write("/flumen/mesh/" + name, box, numbers, storage.lossless());
                       file.set_attribute("/flumen/mesh/" + name, "unit", unit);
                   });
        for (std::size_t n = 0; n < fields.size(); ++n)
            file.write_field("/VTKHDF/CellData/" + fields[n].name, fields[n].unit, cells.flat(), values[n].data());
        return file.commit();
    }

    void write_bp5(const io::CheckpointLayout& layout, const comm::Communicator& ranks) const {
        const io::fs::path path = info.folder / info.name;
        const Rows cells(values.front().size(), ranks);
        io::CheckpointWriter file(path, ranks, layout);
        file.manifest() = {.solver = info.solver,
                           .written_by = info.written_by,
                           .step = info.step,
                           .time = info.time,
                           .numbers = {},
                           .fixed_keys = {},
                           .files = {}};
        ranks.on_root([&] {
            io::write_file(io::partial(path) / io::description_file, description());
            io::write_file(io::partial(path) / "case.toml", info.case_text);
        });
        write_mesh(mesh, cells, ranks,
                   [&](const std::string& name, const auto&... rest) { file.write("mesh/" + name, rest...); });
        for (std::size_t n = 0; n < fields.size(); ++n)
            file.write(fields[n].name, fields[n].unit, cells.flat(), values[n].data());
        file.commit();
    }
};

}  // namespace

run::StagedSnapshot stage_snapshot(Plasma& plasma, const Model& model, const Mesh& mesh, const SnapshotContent& content,
                                   const io::SnapshotInfo& info) {
    const auto names = shown_fields(model);
    const auto all = find_shown_fields(plasma, mesh, content.only_trapped);
    const auto staged = std::make_shared<Staged>(Staged{mesh, info, {}, {}});
    for (const int field : content.fields) {
        staged->fields.push_back(names[field]);
        auto& values = staged->values.emplace_back();
        const double* own = all.data() + std::ptrdiff_t{field} * mesh.view().size();
        each_cell(mesh, [&](int k, int point) { values.push_back(own[mesh.view().spot(k, point).index]); });
    }
    return [staged, content](const comm::Communicator& ranks) {
        if (!content.as_bp5) return std::vector{staged->write_vtkhdf(content.storage, ranks)};
        staged->write_bp5(content.layout, ranks);
        return std::vector<io::fs::path>{};
    };
}

}  // namespace flumen::gk
