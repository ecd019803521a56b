// One rank's part of the mesh on the device: its surfaces, rings of ghost cells, and the stencils of its operators.
#pragma once

#include <functional>
#include <map>

#include "io/checkpoint.hpp"
#include "solvers/edge/mesh/diffusion.hpp"
#include "solvers/edge/mesh/view.hpp"

namespace flumen::edge {

/// What the case sets on the faces.
struct FaceRules {
    struct Wall {
        double recycling;
        double albedo;
        double reflection;  // of what recycles
        double reflected_energy;
        std::uint32_t segments;
    };

    /// At a point, a level and a distance inside. The pinch is a speed here.
    std::function<Transport(Point, double level, double inside)> transport;
    std::function<Wall(Point, const Cell&)> wall;
    int reach = 2;         // the cells on either side that a flux reads
    bool reflects = true;  // or leaves fast atoms to kinetic neutrals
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
    const CellMetric& metric(int row) const { return metrics_[row]; }
    /// -1 for a cell of another rank.
    int own_row(int cell) const {
        return cell >= layout_.first() && cell < layout_.first() + layout_.rows() ? cell - layout_.first() : -1;
    }
    /// The row and the side of each boundary face.
    const std::vector<std::array<int, 2>>& boundary_sides() const { return boundary_sides_; }
    /// This rank's number for each of the mesh's nodes that it uses.
    const std::map<int, int>& node_numbers() const { return node_numbers_; }
    bool has_sheath() const { return has_sheath_; }
    /// Collective. Every rank's values, in the order of the ranks, and so of the cells.
    std::vector<double> on_all_ranks(const std::vector<double>& own) const {
        return ranks().all_to_all(std::vector(ranks().size(), own));
    }

    /// Collective. `values` has the same count of numbers, `width`, for each of this rank's cells.
    void save(io::CheckpointWriter& checkpoint, const std::string& name, const std::string& unit, std::size_t width,
              const std::vector<double>& values) const;
    std::vector<double> load(const io::CheckpointReader& checkpoint, const std::string& name, std::size_t width) const;

    /// `diffusion` is in all directions, and `sides_and_links` across the field and along it. `smoothing` is a
    /// Laplacian in which every cell has size 1.
    linalg::Stencil stencil(linalg::StencilKind kind) const;

private:
    int row_of(int cell, int otherwise) const;
    Link link_of(const Cell& cell, int row) const;
    CellMetric measure(int row) const;
    Face make_face(int row, int side, const FaceRules& rules);
    void make_faces(const FaceRules& rules);
    void make_flow_weights(const std::vector<Face>& faces);
    void make_nodes();
    linalg::SideWeights side_weights(int row, linalg::StencilKind kind) const;

    const Mesh& mesh_;
    linalg::PlaneLayout layout_;
    std::map<int, int> ghost_rows_;
    std::map<int, int> node_numbers_;
    std::vector<CellMetric> metrics_;
    std::vector<std::array<int, 2>> boundary_sides_;
    bool has_sheath_ = false;

    GridView view_;
    exec::Array<CellMetric> device_metrics_;
    exec::Array<FlowWeights> flow_weights_;
    exec::Array<Face> faces_;
    exec::Array<Boundary> boundaries_;
    exec::Array<int> edge_cells_;
    exec::Array<int> node_starts_;
    exec::Array<linalg::Weighted> node_cells_;
};

}  // namespace flumen::edge
