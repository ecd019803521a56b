// A rank's planes, built or read, on the host and on the device.
#pragma once

#include <vector>

#include "exec/array.hpp"
#include "io/checkpoint.hpp"
#include "solvers/gk/mesh/plane.hpp"
#include "solvers/gk/mesh/view.hpp"
#include "solvers/gk/parallel/decomposition.hpp"

namespace flumen::gk {

class Mesh {
public:
    /// Collective. A rank builds its own planes and the layouts of two on each side, or reads its own from `stored`.
    Mesh(const Geometry& geometry, const Decomposition& split, const io::CheckpointReader* stored = nullptr);
    /// Collective.
    void save(io::CheckpointWriter& checkpoint) const;

    const Geometry& geometry() const { return geometry_; }
    const Decomposition& split() const { return split_; }
    /// Counted from the rank's first.
    const Plane& plane(int local) const { return planes_[geometry_.is_symmetric ? 0 : local]; }
    const MeshView& view() const { return view_; }
    /// With the points of one radial block in its lists.
    MeshView view_of(int block) const;
    /// Of an index into [plane][point].
    int block_of(int index) const { return plane(index / view_.stride).blocks[index % view_.stride]; }
    std::int64_t active_points() const { return active_points_; }
    /// The most steps from an active point to the boundary; zero if the planes have none.
    int greatest_depth() const { return greatest_depth_; }

    /// The images or, `with_ghosts`, all points that do not evolve, each with the point whose values it takes.
    std::vector<Copy> copies(bool with_ghosts) const;
    /// Collective. A formula's values, as [plane][point]. Throws an InputError that starts with `key` if one is not
    /// finite and above `least`. Unless `everywhere`, only the active points get theirs.
    std::vector<double> values_of(const config::Formula& formula, const std::string& key, bool everywhere,
                                  double least = -HUGE_VAL) const;
    /// Of an index into [plane][point].
    std::string describe(int index) const;
    /// This rank's part of a global array of [layer][plane][point]. Only ranks that lead their planes write.
    io::Box box(std::size_t layers, bool for_writing) const;

private:
    /// Some points of each plane, on the device.
    struct List {
        List(const std::vector<Plane>& planes, int stride, bool only_active, int block);

        exec::Array<int> points;
        exec::Array<int> counts;
        PointList view{};
    };

    void build();
    void read(const io::CheckpointReader& checkpoint);
    void upload();

    const Geometry& geometry_;
    const Decomposition& split_;
    std::vector<Plane> planes_;
    std::int64_t active_points_ = 0;
    int greatest_depth_ = 0;

    MeshView view_{};
    exec::Array<int> kinds_;
    exec::Array<Place> places_;
    exec::Array<Metric> metrics_;
    exec::Array<int> depths_;
    exec::Array<Outlets> outlets_;
    exec::Array<Int4> rows_;
    exec::Array<Landings> landings_;
    exec::Array<LandingRows> landing_rows_;
    std::vector<List> lists_;  // the active points and all: of the whole and, if there are several, of each block
};

}  // namespace flumen::gk
