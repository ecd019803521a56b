// The [mesh] table: how a case asks for its triangles.
#pragma once

#include <functional>
#include <optional>

#include "comm/communicator.hpp"
#include "config/section.hpp"
#include "solvers/xmhd/mesh/contour.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::xmhd {

class MeshRecipe {
public:
    static std::vector<config::Key> keys();

    /// `file` is the case's equilibrium, if it has one from a file, and must outlive this.
    MeshRecipe(const config::Section& mesh, const tokamak::Equilibrium* file);

    bool is_torus() const { return is_torus_; }
    /// The length of φ.
    double period() const { return period_; }
    /// 1 unless the run is 3D.
    int planes() const { return planes_; }
    /// The periods in the whole torus.
    int symmetry() const { return symmetry_; }
    bool has_walls() const { return has_walls_; }
    bool is_periodic() const { return is_periodic_; }
    /// The file's level on the wall, if that is one of its flux surfaces.
    std::optional<double> wall_level() const { return wall_level_; }
    /// Whether a conductor or a vacuum lies round the plasma.
    bool has_zones() const { return outside_count_ > 0; }
    /// The plasma's mean radius over the conductor's thickness; 0 without one.
    double wall_thinness() const { return wall_thinness_; }
    /// Close, if not exact: those of the plasma, and the rest.
    double vertex_count() const { return vertex_count_; }
    double outside_count() const { return outside_count_; }
    /// The share of an earlier run's triangles that are to be cut.
    double share_to_refine() const { return share_to_refine_; }
    std::string size_key() const { return keys_.place(size_key_); }

    /// With `ranks` it is collective, and only the root runs Gmsh.
    Mesh build(const comm::Communicator* ranks = nullptr) const;

private:
    void read_rectangle();
    std::vector<Xz> read_curve(const std::string& key) const;
    Contour read_wall();
    /// Against the root of the level, over that of `edge`.
    tokamak::Profile safety_factor(double edge, bool is_wanted) const;
    void read_surroundings(const Contour& wall);
    void read_rings(const Contour& wall);
    void read_gmsh_sizes(const Contour& wall);
    std::array<int, 2> read_cells(std::array<int, 2> least);
    std::vector<double> graded_by(const std::string& key, double lower, double upper, int cells,
                                  const std::function<double(double)>& spacing) const;

    config::Section keys_;
    const tokamak::Equilibrium* file_;
    bool is_torus_;
    double period_;
    int planes_ = 1;
    int symmetry_ = 1;
    bool has_walls_ = true;
    bool is_periodic_ = false;
    std::optional<double> wall_level_;
    std::optional<Surroundings> around_;
    double vertex_count_ = 0;
    double outside_count_ = 0;
    double wall_thinness_ = 0;
    double share_to_refine_ = 0;
    std::string size_key_ = "cells";
    std::string shape_key_;
    std::function<Mesh(const comm::Communicator*)> build_;
};

}  // namespace flumen::xmhd
