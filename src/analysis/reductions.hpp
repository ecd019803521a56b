// Slices, projections, profiles, histograms and statistics. Means are weighted by volume.
#pragma once

#include "analysis/snapshot.hpp"

namespace flumen::analysis {

struct Statistics : Quantity {
    std::int64_t cells = 0;
    double volume = 0;
    double minimum = missing;
    double maximum = missing;
    double mean = 0;
    double deviation = 0;

    double integral() const { return mean * volume; }
};

std::vector<Statistics> statistics(const Snapshot& snapshot, const Names& fields, const Selection& selection);

/// If the selection is solid, cuts it across its last axis: a grid in the middle, planes at the first.
Selection slice_of(const Snapshot& snapshot, Selection selection);
/// If it names no level, gives it the finest at which the axes but `except` have at most so many cells.
Selection fitted(const Snapshot& snapshot, Selection selection, std::int64_t cells, int except = -1);

/// The integral along an axis of a grid, or the mean over planes. That axis is dropped.
Raster projection(const Snapshot& snapshot, const std::string& field, const Selection& selection,
                  const std::string& axis);

struct Binning {
    std::optional<int> count{};    // default: 64
    std::optional<Range> range{};  // default: that of the data
    bool logarithmic = false;
    Values centre{};  // of `radius`; default: the middle of the selection
};

/// Means against an axis, `radius`, or another of the cells' columns or fields.
/// Along an axis with layers of cells, and with no binning given, there is one exact mean for each layer.
Table profile(const Snapshot& snapshot, const Names& fields, const Selection& selection, const std::string& against,
              const Binning& binning = {});

/// The volume and the number of cells in each bin.
Table histogram(const Snapshot& snapshot, const std::string& field, const Selection& selection,
                const Binning& binning = {});

/// Side by side, with each coordinate once.
Table joined(const std::vector<Raster>& rasters);

}  // namespace flumen::analysis
