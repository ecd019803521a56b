// Snapshots on a mesh of polygons in one plane, which may be repeated along a third axis.
#pragma once

#include "analysis/snapshot.hpp"

namespace flumen::analysis {

/// Values stand at sites: the polygons or, for fields that are linear on triangles, their corners.
/// Its levels are only those of `resample`: 32 times 2^level cells along the longer side of the mesh.
class PlaneSnapshot : public Snapshot {
public:
    explicit PlaneSnapshot(std::unique_ptr<Hdf5Reader> file);

    bool is_grid() const override { return false; }
    bool has_point_values() const { return has_point_values_; }
    /// Their two coordinates, `psi` if the mesh has it, and last their `volume` in one plane.
    const Table& sites() const { return sites_; }
    /// As [site][plane].
    Values read_sites(const std::string& field, std::int64_t first, std::int64_t count) const;

    /// A site counts if it lies in the ranges.
    void for_each_batch(const Names& fields, const Selection& selection,
                        const std::function<void(const Table&)>& take) const override;
    std::vector<Polyline> outline(const Selection& selection, int across, int up) const override;

private:
    void read_polygons();
    void place_sites();
    void lay_lattice();
    std::int64_t polygons() const { return std::ssize(corners_) / sides_; }
    std::int64_t sites_a_batch() const;
    void fill(Raster& raster, const Box& box, const std::vector<int>& along, Reduction reduction) const override;

    bool has_point_values_;
    Polyline points_;
    std::vector<std::int64_t> corners_;  // of each polygon, among the points
    int sides_ = 4;
    Axis planes_;
    Table sites_;
};

}  // namespace flumen::analysis
