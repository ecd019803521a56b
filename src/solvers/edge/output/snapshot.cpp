#include "solvers/edge/output/snapshot.hpp"

#include "io/vtkhdf.hpp"

namespace flumen::edge {
namespace {

/// This rank's cells, each with `width` values.
io::Box share(const linalg::PlaneLayout& layout, std::size_t width) {
    return {{layout.total_rows() * width}, {layout.first() * width}, {layout.rows() * width}};
}

template <class T>
void write_on_root(io::SnapshotFile& file, const std::string& path, const std::vector<T>& values, std::size_t width) {
    file.write_rows(path, file.ranks().is_root() ? values : std::vector<T>(), width);
}

/// Quadrilaterals in the R-Z plane, or hexahedra in space. Each cell of the plane has points of its own only where a
/// periodic slab needs them.
io::UnstructuredCells shapes_of(const Grid& grid, const std::vector<int>& planes, const comm::Communicator& ranks) {
    const Mesh& mesh = grid.mesh();
    const auto& layout = grid.layout();
    const bool is_flat = mesh.planes == 1;
    std::map<int, int> layers;  // of the points, by the plane that they begin
    for (const int k : planes)
        for (int end = 0; end < (is_flat ? 1 : 2); ++end) layers.try_emplace(k + end, layers.size());
    std::map<std::pair<double, double>, int> numbers;
    std::vector<double> points;
    for (const Cell& cell : mesh.cells)
        for (const Corner& corner : cell.corners) {
            const auto [r, z] = corner.at;
            if (!numbers.try_emplace({r, z}, numbers.size()).second) continue;
            for (const auto [k, layer] : layers) {
                const double third = is_flat ? 0 : mesh.third_coordinate(k - 0.5);
                const bool turns = mesh.is_torus && !is_flat;
                points.insert(points.end(),
                              {turns ? r * std::cos(third) : r, turns ? r * std::sin(third) : z, turns ? z : third});
            }
        }
    const int corners = is_flat ? 4 : 8;
    std::vector<int> connectivity;
    for (int row = 0; row < layout.rows(); ++row) {
        std::array<int, 4> first{};
        for (int n = 0; n < 4; ++n)
            first[n] = static_cast<int>(layers.size()) *
                       numbers.at({grid.cell(row).corners[n].at.r, grid.cell(row).corners[n].at.z});
        for (const int k : planes)
            for (int n = 0, layer = layers.at(k); n < corners; ++n)  // phi points into the plane: far side first
                connectivity.push_back(first[n % 4] + layer + (mesh.is_torus && !is_flat ? 1 - n / 4 : n / 4));
    }
    if (!ranks.is_root()) points.clear();
    using Cells = io::UnstructuredCells;
    return {is_flat ? Cells::quadrilateral : Cells::hexahedron, std::move(points), std::move(connectivity)};
}

/// What analysis needs of the cells of one plane.
void write_mesh(io::SnapshotFile& file, const Mesh& mesh, const std::vector<int>& planes) {
    std::map<std::string, std::vector<double>> columns;
    std::vector<int> neighbours;
    for (const Cell& cell : mesh.cells) {
        for (const auto& [name, value] : {std::pair{"R", cell.centre.r},
                                          {"Z", cell.centre.z},
                                          {"psi", cell.level},
                                          {"inside", cell.inside()},
                                          {"volume", mesh.volume(cell)}})
            columns[name].push_back(value);
        for (const Corner& corner : cell.corners)
            columns["corners"].insert(columns["corners"].end(), {corner.at.r, corner.at.z});
        neighbours.insert(neighbours.end(), cell.neighbours.begin(), cell.neighbours.end());
    }
    for (const int k : planes) columns["planes"].push_back(mesh.third_coordinate(k));
    if (mesh.wall)
        for (const Point point : mesh.wall->points()) columns["wall"].insert(columns["wall"].end(), {point.r, point.z});
    file.add_group("/flumen/mesh");
    for (const auto& [name, values] : columns)
        write_on_root(file, "/flumen/mesh/" + name, values, name == "corners" ? 8 : (name == "wall" ? 2 : 1));
    write_on_root(file, "/flumen/mesh/neighbours", neighbours, side::count);
}

void write_profiles(const Profiles& profiles, const io::SnapshotInfo& info) {
    const std::size_t step = info.name.rfind('_');
    const io::fs::path folder = info.folder / (info.name.substr(0, step) + "-profiles" + info.name.substr(step));
    io::fs::create_directories(io::partial(folder));
    io::write_file(io::partial(folder) / "wall.csv", profiles.wall_table());
    if (const auto table = profiles.midplane_table(); !table.empty())
        io::write_file(io::partial(folder) / "midplane.csv", table);
    if (io::fs::exists(folder)) io::remove_whole(folder);
    io::move_into_place(folder);
}

}  // namespace

run::StagedSnapshot stage_snapshot(const Grid& grid, const Stage& stage, const Profiles& profiles,
                                   const std::vector<ShownField>& fields, const std::vector<int>& planes,
                                   const Averages* averages, io::Storage storage, const io::SnapshotInfo& info) {
    std::vector<exec::FieldInfo> names;
    std::vector<std::vector<double>> values;
    for (const ShownField& field : fields) {
        names.push_back(field.info);
        values.push_back(download_planes(field, stage, planes));
    }
    const auto moments = averages != nullptr ? averages->results() : std::map<std::string, std::vector<double>>{};
    return [&grid, info, names, planes, moments, storage, values = std::move(values),
            profiles](const comm::Communicator& ranks) {
        const Mesh& mesh = grid.mesh();
        const auto description =
            info.describe(names, {{"cells_and_planes", {1.0 * mesh.size(), static_cast<double>(planes.size())}}});
        io::SnapshotFile file(info, "UnstructuredGrid", description, storage, ranks);
        for (const char* group : {"/VTKHDF/CellData", "/flumen/averages"}) file.add_group(group);
        file.write_cells(shapes_of(grid, planes, ranks));
        write_mesh(file, mesh, planes);
        for (std::size_t n = 0; n < names.size(); ++n)
            file.write_field("/VTKHDF/CellData/" + names[n].name, names[n].unit, share(grid.layout(), planes.size()),
                             values[n].data());
        for (const auto& [name, moment] : moments)
            file.write("/flumen/averages/" + name, share(grid.layout(), 1), moment.data(), storage.lossless());
        ranks.on_root([&] { write_profiles(profiles, info); });
        return std::vector{file.commit()};
    };
}

}  // namespace flumen::edge
