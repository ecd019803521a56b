// One snapshot of any solver. Nothing is read until it is asked for, and then only the parts that are needed.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <optional>

#include "analysis/hdf5.hpp"
#include "analysis/units.hpp"

namespace flumen::analysis {

/// A part of a snapshot, at a level of detail.
struct Selection {
    /// By axis. It takes the cells that reach into each range; a single value takes the cell that holds it.
    std::map<std::string, Range> ranges{};
    std::optional<int> level{};

    /// From "x=0:1" or "z=0.5", or several with commas between.
    void add(const std::string& text);
};

struct Description {
    explicit Description(const Hdf5Reader& file);

    Document json;
    std::string solver;
    std::int64_t step;
    double time;
    std::vector<Quantity> fields;
};

enum class Reduction : std::uint8_t { mean, integral };

/// Of points in the plane of two axes.
using Polyline = std::vector<std::array<double, 2>>;

class Snapshot {
public:
    static std::unique_ptr<Snapshot> open(const fs::path& path);
    virtual ~Snapshot() = default;

    const fs::path& path() const { return file_->path(); }
    const Description& description() const { return description_; }
    const Units& units() const { return units_; }
    /// These two take a name in any letter case, and throw an InputError for an unknown one.
    const Quantity& field(const std::string& name) const;
    int axis(const std::string& name) const;
    Names field_names() const;

    /// The level that a selection without one gets, and the deepest that it may ask for.
    int default_level() const { return default_level_; }
    int deepest_level() const { return deepest_level_; }
    /// Of the regular grid that `resample` fills.
    std::vector<Axis> axes(const Selection& selection) const;
    /// The same, but for a field that stands on faces.
    virtual std::vector<Axis> axes_of(const std::string& field, const Selection& selection) const;
    /// Whether the cells lie in rows along every axis, so that any axis can be reduced.
    virtual bool is_grid() const = 0;

    /// The axes `along` are reduced to one cell. What is no grid has only the mean over its planes.
    Raster resample(const std::string& field, const Selection& selection, const std::vector<int>& along = {},
                    Reduction reduction = Reduction::mean) const;

    /// Hands over the mesh's own cells in batches. The columns are their places, their `volume`, and last `fields`.
    virtual void for_each_batch(const Names& fields, const Selection& selection,
                                const std::function<void(const Table&)>& take) const = 0;

    /// The edges of the blocks or cells, in the plane of two axes.
    virtual std::vector<Polyline> outline(const Selection& selection, int across, int up) const = 0;
    /// Empty if the snapshot has none.
    Polyline wall() const;

protected:
    using Index = std::array<std::int64_t, 3>;

    /// Cells of one level.
    struct Box {
        Index first{0, 0, 0};
        Index end{1, 1, 1};
        int level = 0;

        std::int64_t count(int axis) const { return end[axis] - first[axis]; }
    };

    static constexpr std::size_t batch_rows = 1 << 16;

    explicit Snapshot(std::unique_ptr<Hdf5Reader> file);

    /// `raster` comes with its axes, and full of missing values.
    virtual void fill(Raster& raster, const Box& box, const std::vector<int>& along, Reduction reduction) const = 0;

    Box box_of(const Selection& selection) const;
    /// The cells of another level that overlap the box.
    Box at_level(const Box& box, int level) const;
    /// How often a cell is halved along an axis, over so many levels.
    int halvings(int axis, int levels) const { return axis < refined_axes_ ? levels : 0; }
    /// The whole domain at a level.
    Axis lattice(int axis, int level) const;
    Quantity volume() const;
    /// The third axis of a mesh that is no grid.
    Axis planes() const;

    std::unique_ptr<Hdf5Reader> file_;
    Description description_;
    Document settings_;
    Units units_;

    // Each kind of snapshot sets these.
    std::vector<Axis> lattice_;  // at level 0
    int refined_axes_ = 0;
    int default_level_ = 0;
    int deepest_level_ = 0;
    Box stored_;  // what a selection without ranges gets
};

/// Of a VTKHDF OverlappingAMR, an ImageData, and an UnstructuredGrid that lists its cells plane by plane.
std::unique_ptr<Snapshot> open_blocks(std::unique_ptr<Hdf5Reader> file);
std::unique_ptr<Snapshot> open_image(std::unique_ptr<Hdf5Reader> file);
std::unique_ptr<Snapshot> open_lattice(std::unique_ptr<Hdf5Reader> file);

}  // namespace flumen::analysis
