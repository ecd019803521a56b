// One rank's part of the mesh on the device: its surfaces, two rings of ghost cells, and the stencils of its operators.
#pragma once

#include <functional>
#include <map>

#include "solvers/edge/mesh/diffusion.hpp"
#include "solvers/edge/mesh/view.hpp"

namespace flumen::edge {

/// What the case sets on the faces.
struct FaceRules {
    struct Wall {
        double recycling;
        double albedo;
    };

    /// At a point, a level and a distance inside. The pinch is a speed here.
    std::function<Transport(Point, double level, double inside)> transport;
    std::function<Wall(Point, const Cell&)> wall;
};

class Grid {
public:
    /// Collective.
    Grid(const Mesh& mesh, const FaceRules& rules, const comm::Communicator& ranks);

    const Mesh& mesh() const { return mesh_; }
    const linalg::PlaneLayout& layout() const { return layout_; }
    const comm::Communicator& ranks() const { return layout_.ranks(); }
    const GridView& view() const { return view_; }
    const Cell& cell(int row) const { return mesh_.cells[layout_.global_row(row)]; }
    /// -1 for a cell of another rank.
    int own_row(int cell) const {
        return cell >= layout_.first() && cell < layout_.first() + layout_.rows() ? cell - layout_.first() : -1;
    }
    /// The row and the side of each boundary face.
    const std::vector<std::array<int, 2>>& boundary_sides() const { return boundary_sides_; }
    /// This rank's number for each of the mesh's nodes that it uses.
    const std::map<int, int>& node_numbers() const { return node_numbers_; }
    bool has_sheath() const { return has_sheath_; }

    // Operators take their coefficients from one array: a row for each cell and ghost, and then one for each link.
    linalg::PlanePattern new_pattern() const;
    void add_diffusion(linalg::PlanePattern& pattern, DiffusionWeights::Along along) const;
    void add_parallel_diffusion(linalg::PlanePattern& pattern) const;
    /// A Laplacian in which every cell has size 1.
    void add_smoothing(linalg::PlanePattern& pattern) const;

private:
    int row_of(int cell, int otherwise) const;
    Link link_of(const Cell& cell, int row) const;
    CellMetric measure(int row) const;
    Face make_face(int row, int side, const FaceRules& rules);
    void make_faces(const FaceRules& rules);
    void make_nodes();

    const Mesh& mesh_;
    linalg::PlaneLayout layout_;
    std::map<int, int> ghost_rows_;
    std::map<int, int> node_numbers_;
    std::vector<CellMetric> metrics_;
    std::vector<std::array<int, 2>> boundary_sides_;
    bool has_sheath_ = false;

    GridView view_;
    exec::Array<CellMetric> device_metrics_;
    exec::Array<Face> faces_;
    exec::Array<Boundary> boundaries_;
    exec::Array<int> edge_cells_;
    exec::Array<int> node_starts_;
    exec::Array<linalg::Weighted> node_cells_;
};

}  // namespace flumen::edge
