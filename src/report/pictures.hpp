// The figures that the commands and the solvers' reports share.
#pragma once

#include "analysis/snapshot.hpp"
#include "drawing/figure.hpp"

namespace flumen::report {

using analysis::Names;
using analysis::Selection;
using analysis::Snapshot;
using analysis::Table;
using analysis::Values;
using drawing::Curve;
using drawing::Figure;

/// Of a slice, at the finest level that the picture can show unless the selection names one. It has the wall, if any.
Figure slice_figure(const Snapshot& snapshot, const std::string& field, const Selection& selection = {},
                    bool with_outline = false);
/// Drops the axes that are one cell long, and says in the title where and when it stands.
Figure raster_figure(const Snapshot& snapshot, const std::string& subject, analysis::Raster raster);
/// The first plane over the mean of all planes, less one. Empty if there is only one.
Figure fluctuation_figure(const Snapshot& snapshot, const std::string& field);
/// The mesh of a plane, with its wall.
Figure mesh_figure(const Snapshot& snapshot);

/// The columns among `names` that the table has, against `x`. The first of them gives the unit of `quantity`.
Figure curves(const std::string& title, const Table& table, const std::string& x, const std::string& quantity,
              const Names& names);

/// "t = 0.5 s"
std::string time_of(const Snapshot& snapshot);

}  // namespace flumen::report
