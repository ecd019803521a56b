#include "solvers/amr/output/stored_mesh.hpp"

#include <bit>
#include <memory>

#include "solvers/amr/mesh/host_copy.hpp"

namespace flumen::amr {
namespace {

constexpr std::size_t key_width = sizeof(BlockKey) / sizeof(int);

std::string along(const char* name, int axis) { return fmt::format("mesh.{}_{}", name, "xyz"[axis]); }

io::Box rows_of(const Mesh& mesh, std::size_t width) {
    return io::Box::rows(static_cast<std::size_t>(mesh.total_blocks()),
                         static_cast<std::size_t>(mesh.ranks().sum_before(mesh.blocks().count)),
                         static_cast<std::size_t>(mesh.blocks().count), width);
}

}  // namespace

void save_mesh(io::CheckpointWriter& checkpoint, const Mesh& mesh) {
    const Geometry& geometry = mesh.geometry();
    const auto keys = download_keys(mesh);
    int finest = 0;
    for (const auto& key : keys) finest = larger(finest, key.level);

    auto& numbers = checkpoint.manifest().numbers;
    numbers["mesh.dimensions"] = geometry.dimensions;
    numbers["mesh.block"] = geometry.block();
    numbers["mesh.finest_level"] = mesh.ranks().max(finest);
    numbers["mesh.leaves"] = static_cast<double>(mesh.total_blocks());
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        numbers[along("roots", axis)] = geometry.roots[axis];
        numbers[along("lower", axis)] = geometry.lower[axis];
        numbers[along("spacing", axis)] = geometry.base_spacing[axis];
        numbers[along("periodic", axis)] = geometry.periodic[axis] ? 1 : 0;
    }

    if (geometry.is_shell) numbers["mesh.shell"] = 1;
    checkpoint.write("leaves", "1", rows_of(mesh, key_width), reinterpret_cast<const int*>(keys.data()));
}

void save_fields(io::CheckpointWriter& checkpoint, const Mesh& mesh, const exec::FieldSet& fields) {
    if (fields.count() == 0) return;
    const auto cells = static_cast<std::size_t>(mesh.geometry().block_cells());
    const io::Box rows = rows_of(mesh, cells);
    const auto values = std::make_unique_for_overwrite<double[]>(mesh.blocks().count * cells);
    const exec::FieldView view = fields.view();
    for (int field = 0; field < fields.count(); ++field) {
        download_cells("checkpoint.stage", mesh, 1, values.get(),
                       [=] FLUMEN_DEVICE(int /*n*/, int cell) { return view(field, cell); });
        const exec::FieldInfo& info = fields.fields()[field];
        checkpoint.write("fields/" + info.name, info.unit, rows, values.get());
    }
}

StoredMesh::StoredMesh(const io::CheckpointReader& checkpoint)
    : checkpoint_(checkpoint), leaf_count_(static_cast<std::size_t>(checkpoint.number("mesh.leaves"))) {
    geometry_.is_shell = checkpoint.manifest().numbers.contains("mesh.shell");
    geometry_.dimensions = static_cast<int>(checkpoint.number("mesh.dimensions"));
    geometry_.block_shift = std::countr_zero(static_cast<unsigned>(checkpoint.number("mesh.block")));
    geometry_.levels = static_cast<int>(checkpoint.number("mesh.finest_level"));
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
        geometry_.roots[axis] = static_cast<int>(checkpoint.number(along("roots", axis)));
        geometry_.lower[axis] = checkpoint.number(along("lower", axis));
        geometry_.base_spacing[axis] = checkpoint.number(along("spacing", axis));
        geometry_.inverse_base_spacing[axis] = 1 / geometry_.base_spacing[axis];
        geometry_.periodic[axis] = checkpoint.number(along("periodic", axis)) != 0;
    }
}

bool StoredMesh::fits(const Geometry& other) const {
    bool same = other.dimensions == geometry_.dimensions && other.block_shift == geometry_.block_shift &&
                other.levels >= geometry_.levels;
    for (int axis = 0; axis < geometry_.dimensions; ++axis)
        same = same && other.roots[axis] == geometry_.roots[axis] && other.lower[axis] == geometry_.lower[axis] &&
               other.base_spacing[axis] == geometry_.base_spacing[axis] &&
               other.periodic[axis] == geometry_.periodic[axis];
    return same;
}

std::vector<BlockKey> StoredMesh::keys(std::size_t first, std::size_t count) const {
    std::vector<BlockKey> keys(count);
    checkpoint_.read("leaves", io::Box::rows(leaf_count_, first, count, key_width),
                     reinterpret_cast<int*>(keys.data()));
    return keys;
}

std::vector<double> StoredMesh::values(const std::string& field, std::size_t first, std::size_t count) const {
    const auto cells = static_cast<std::size_t>(geometry_.block_cells());
    std::vector<double> values(count * cells);
    checkpoint_.read("fields/" + field, io::Box::rows(leaf_count_, first, count, cells), values.data());
    return values;
}

void StoredMesh::plant(Mesh& mesh) const {
    const Share share = share_of(static_cast<std::int64_t>(leaf_count_), mesh.ranks().rank(), mesh.ranks().size());
    mesh.plant(keys(static_cast<std::size_t>(share.first), static_cast<std::size_t>(share.count)));
}

void StoredMesh::load(const Mesh& mesh, exec::FieldSet& fields) const {
    if (fields.count() > 0) mesh.fit(fields);
    for (int field = 0; field < fields.count(); ++field) load(mesh, fields, field);
}

void StoredMesh::load(const Mesh& mesh, const exec::FieldSet& fields, int field) const {
    const auto first = static_cast<std::size_t>(mesh.ranks().sum_before(mesh.blocks().count));
    upload_cells(mesh, values(fields.fields()[field].name, first, static_cast<std::size_t>(mesh.blocks().count)).data(),
                 &fields.view()(field, 0));
}

}  // namespace flumen::amr
