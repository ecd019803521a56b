// The mesh and its fields in a checkpoint: `leaves` holds (x, y, z, level) of each block, in Morton order,
// and `fields/<name>` its cells. Neither depends on the rank count or the device.
#pragma once

#include <string>
#include <vector>

#include "io/checkpoint.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// Both are collective.
void save_mesh(io::CheckpointWriter& checkpoint, const Mesh& mesh);
void save_fields(io::CheckpointWriter& checkpoint, const Mesh& mesh, const exec::FieldSet& fields);

class StoredMesh {
public:
    explicit StoredMesh(const io::CheckpointReader& checkpoint);

    /// Its `levels` is the finest level that has a leaf.
    const Geometry& geometry() const { return geometry_; }
    std::size_t leaf_count() const { return leaf_count_; }
    bool has_field(const std::string& name) const { return checkpoint_.has("fields/" + name); }
    /// Whether `other` could hold the same leaves.
    bool fits(const Geometry& other) const;

    std::vector<BlockKey> keys(std::size_t first, std::size_t count) const;
    std::vector<double> values(const std::string& field, std::size_t first, std::size_t count) const;

    /// Collective. Gives `mesh` the stored leaves, shared evenly; call `load` and then `Mesh::rebalance`.
    void plant(Mesh& mesh) const;
    void load(const Mesh& mesh, exec::FieldSet& fields) const;
    /// Only the field with that number, which must fit.
    void load(const Mesh& mesh, const exec::FieldSet& fields, int field) const;

private:
    const io::CheckpointReader& checkpoint_;
    Geometry geometry_;
    std::size_t leaf_count_;
};

}  // namespace flumen::amr
