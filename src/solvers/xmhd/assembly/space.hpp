// The discrete space: a mesh with its toroidal functions, and this rank's share of the elements.
//
// A rank has a run of the triangles, on all planes, and its matrix is the sum over those. Vectors are
// [node][unknown][set][6], where a node is a held vertex in a plane. On wedges a rank holds only the vertices that it
// needs, and ranks agree on those that they share. Otherwise each holds all: a matrix is five hundred times larger.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "comm/communicator.hpp"
#include "exec/array.hpp"
#include "solvers/xmhd/assembly/applied.hpp"
#include "solvers/xmhd/assembly/held_vertices.hpp"
#include "solvers/xmhd/element/patches.hpp"
#include "solvers/xmhd/element/toroidal.hpp"

namespace flumen::xmhd {

using Vector = exec::Array<double>;

struct Element {
    int patch;
    int plane;
    int nodes[6];  // the corners on its first plane, then those on the next
};

/// Elements in order of colour. Those of one colour share no node, so they add to a sum at once, and repeatably.
struct Region {
    Patches patches;
    std::vector<Element> on_host;
    exec::Array<Element> elements;
    std::vector<int> colour_starts;
    /// [element][test corner][trial corner]: twice the number of that pair of nodes, plus one if it is the first to
    /// add to it.
    exec::Array<int> pairs;
    std::optional<double> phi;  // of samples
    Vector applied;             // the table of `Applied`
};

class Space {
public:
    /// Collective.
    Space(const Mesh& mesh, const Toroidal& toroidal, const comm::Communicator& ranks);

    const Mesh& mesh() const { return mesh_; }
    const std::vector<BellTriangle>& triangles() const { return triangles_; }
    const Toroidal& toroidal() const { return toroidal_; }
    const comm::Communicator& ranks() const { return ranks_; }
    const HeldVertices& held() const { return held_; }
    /// How many vertices, from `held().first_owned()` on, this rank writes to files.
    int written_vertices() const { return held_.sharers().size() > 1 || ranks_.is_root() ? held_.owned() : 0; }
    bool has_triangle(int triangle) const;
    int node_count() const { return held_.count() * toroidal_.planes; }
    int node(int vertex, int plane) const { return held_.place(vertex) * toroidal_.planes + plane % toroidal_.planes; }
    /// The numbers of one unknown at one node.
    int node_dofs() const { return toroidal_.depth * vertex_dofs; }
    std::size_t vector_size(int unknowns) const {
        return static_cast<std::size_t>(node_count()) * unknowns * node_dofs();
    }
    Selection selection(int unknowns, Mask which = ~0U) const {
        return {toroidal_.planes, unknowns, node_dofs(), which};
    }

    const Region& volume() const { return volume_; }
    /// With both sides of each face between zones.
    const Region& wall() const { return wall_; }
    /// Before any region is sampled.
    void apply(AppliedField field);
    const AppliedField& applied() const { return applied_; }
    /// For sampling this rank's triangles in the given order; on wedges, at this angle.
    Region sampled_at(std::vector<Patch> patches, double phi = 0) const;

    /// The pairs of nodes that this rank's elements join, as compressed rows.
    const std::vector<int>& row_starts() const { return row_starts_; }
    const std::vector<int>& columns() const { return columns_; }

    /// Collective: each rank's part becomes the sum of all, with the same bits everywhere.
    void sum_over_ranks(std::span<double> values) const;
    void sum_over_ranks(double* on_device, std::size_t count) const;
    /// Likewise for a vector, whose unknowns other than `which` are zero.
    void sum_vector(Vector& parts, int unknowns, Mask which) const;

private:
    Element element(int patch, int triangle, int plane) const;
    void colour(Region& region, const std::vector<int>& triangle_colours) const;
    void tabulate_applied(Region& region) const;
    void find_pairs();
    void link(Region& region, std::vector<bool>& touched) const;

    Mesh mesh_;
    std::vector<BellTriangle> triangles_;
    Toroidal toroidal_;
    comm::Communicator ranks_;
    HeldVertices held_;
    AppliedField applied_;
    Region volume_;
    Region wall_;
    std::vector<int> row_starts_;
    std::vector<int> columns_;
    mutable std::vector<double> staged_;
};

}  // namespace flumen::xmhd
