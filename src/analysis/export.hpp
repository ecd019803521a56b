// Writes tables and rasters as CSV or HDF5, a part at a time.
#pragma once

#include "analysis/snapshot.hpp"

namespace flumen::analysis {

class Sink {
public:
    virtual ~Sink() = default;
    /// More rows.
    virtual void append(const Table& table) = 0;
    /// More cells along their last axis.
    virtual void append(const std::vector<Raster>& rasters) = 0;
    virtual void finish() = 0;
};

/// An empty path stands for standard output.
std::unique_ptr<Sink> csv_sink(const fs::path& path);
std::unique_ptr<Sink> hdf5_sink(const fs::path& path, const Snapshot& source);

/// On the regular grid of the selection's level, without the axes that are one cell long.
void export_resampled(const Snapshot& snapshot, const Names& fields, const Selection& selection, Sink& sink);

}  // namespace flumen::analysis
