#include "report/pictures.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/reductions.hpp"

namespace flumen::report {
namespace {

constexpr std::int64_t most_cells_across = 1024;

void add_wall(Figure& figure, const Snapshot& snapshot) {
    if (const auto wall = snapshot.wall(); !wall.empty()) figure.overlays.push_back({{wall}, {{}, 1.5}});
}

}  // namespace

std::string time_of(const Snapshot& snapshot) {
    const std::string unit = snapshot.units().time();
    const char* separator = unit.find(' ') == std::string::npos ? " " : " x ";
    return fmt::format("t = {:.5g}{}", snapshot.description().time, unit == "time" ? "" : separator + unit);
}

Figure raster_figure(const Snapshot& snapshot, const std::string& subject, analysis::Raster raster) {
    const std::string place = raster.squeeze();
    return Figure::of(fmt::format("{}, {}{}", subject, place.empty() ? "" : place + ", ", time_of(snapshot)),
                      std::move(raster));
}

Figure slice_figure(const Snapshot& snapshot, const std::string& field, const Selection& selection, bool with_outline) {
    const Selection cut = fitted(snapshot, slice_of(snapshot, selection), most_cells_across);
    Figure figure = raster_figure(snapshot, snapshot.field(field).name, snapshot.resample(field, cut));
    if (!figure.map) return figure;
    const auto axes = snapshot.axes(cut);
    const int across = axes[0].count > 1 ? 0 : 1;
    const int up = across == 0 && axes[1].count > 1 ? 1 : 2;
    if (with_outline) figure.overlays.push_back({snapshot.outline(cut, across, up), {{150, 150, 150, 200}, 0.5}});
    if (up == 1) add_wall(figure, snapshot);
    const auto is_in_plane = [&](const auto& range) { return snapshot.axis(range.first) < 2; };
    if (up == 1 && std::ranges::none_of(selection.ranges, is_in_plane))
        for (const auto& point : snapshot.wall())
            for (const auto& [range, place] : {std::pair(&*figure.x.range, point[0]), {&*figure.y.range, point[1]}})
                *range = {std::min(range->lower, place), std::max(range->upper, place)};
    return figure;
}

Figure fluctuation_figure(const Snapshot& snapshot, const std::string& field) {
    const auto axes = snapshot.axes({});
    if (axes.size() < 3 || std::ranges::any_of(axes, [](const auto& axis) { return axis.count == 1; })) return {};
    const Selection all = fitted(snapshot, {}, most_cells_across, 2);
    Selection first = all;
    first.ranges[axes[2].name] = {axes[2].centre(0), axes[2].centre(0)};
    Figure figure = slice_figure(snapshot, field, first);
    const Values means = snapshot.resample(field, all, {2}, analysis::Reduction::mean).values;
    for (std::size_t n = 0; n < means.size(); ++n) figure.map->values[n] = figure.map->values[n] / means[n] - 1;
    figure.title = "fluctuation of " + figure.title;
    figure.colours.label = "relative to the mean over planes";
    return figure;
}

Figure mesh_figure(const Snapshot& snapshot) {
    const auto axes = snapshot.axes({});
    Figure figure{"mesh", {axes[0].label()}, {axes[1].label()}};
    figure.to_scale = true;
    figure.overlays.push_back({snapshot.outline({}, 0, 1), {{0, 114, 178}, 0.4}});
    add_wall(figure, snapshot);
    return figure;
}

Figure curves(const std::string& title, const Table& table, const std::string& x, const std::string& quantity,
              const Names& names) {
    Figure figure{title, {}, {}};
    for (const auto& name : names) {
        if (!table.has(name) || !table.has(x) || table.rows() == 0) continue;
        if (figure.curves.empty()) figure.y.label = analysis::Quantity{quantity, table[name].unit}.label();
        figure.x.label = table[x].label();
        figure.curves.push_back({names == Names{quantity} ? "" : name, table[x].values, table[name].values});
    }
    return figure;
}

}  // namespace flumen::report
