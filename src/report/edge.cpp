#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/plane_snapshot.hpp"
#include "numerics/interpolation.hpp"
#include "report/parts.hpp"
#include "tokamak/eich.hpp"

namespace flumen::report {
namespace {

void add_maps(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    const Table& cells = dynamic_cast<const analysis::PlaneSnapshot&>(*snapshot).sites();
    const auto [left, right] = std::ranges::minmax(cells.columns[0].values);
    const auto axes = snapshot->axes({});
    if (right - left < 1e-9 * axes[0].step) {  // a flux tube, one cell wide
        for (const auto& field : snapshot->field_names())
            page.add(slice_figure(*snapshot, field, {{{axes[0].name, {left, left}}}}));
        return;
    }
    page.add(mesh_figure(*snapshot));
    for (const auto& field : snapshot->field_names()) page.add(slice_figure(*snapshot, field));
    for (const auto& field : among_fields(*snapshot, {"density"})) page.add(fluctuation_figure(*snapshot, field));
}

void add_midplane(Page& page, const Subject& subject) {
    const Table midplane = subject.run.table("midplane");
    page.add(curves("density", midplane, "distance", "density", {"density"}));
    page.add(curves("temperatures", midplane, "distance", "temperature", columns_ending(midplane, "_temperature")));
    page.add(curves("potential", midplane, "distance", "potential", {"potential"}));
}

/// Rows of the wall's table.
struct Target {
    std::size_t strike;
    std::map<double, std::size_t> by_surface{};
};

/// The ends of the first open flux surface, from the outermost, each with the nearest sheath of every other surface.
std::vector<Target> targets_of(const Table& wall) {
    const auto surface = [&](std::size_t row) { return std::round(1e7 * wall["psi"].values[row]) / 1e7; };
    std::vector<std::size_t> sheaths;
    double first_open = HUGE_VAL;
    for (std::size_t row = 0; row < wall.rows(); ++row) {
        if (wall["parallel_heat_flux"].values[row] == 0) continue;
        sheaths.push_back(row);
        if (surface(row) > 1) first_open = std::min(first_open, surface(row));
    }
    std::vector<Target> targets;
    for (const std::size_t row : sheaths)
        if (surface(row) == first_open) targets.push_back({row});
    if (targets.empty()) return targets;
    const Values& r = wall["R"].values;
    const Values& z = wall["Z"].values;
    std::ranges::sort(targets, std::greater(), [&](const Target& target) { return r[target.strike]; });

    const auto apart = [&](std::size_t a, std::size_t b) { return std::hypot(r[a] - r[b], z[a] - z[b]); };
    for (const std::size_t row : sheaths) {
        Target& own =
            *std::ranges::min_element(targets, {}, [&](const Target& each) { return apart(row, each.strike); });
        std::size_t& nearest = own.by_surface.try_emplace(surface(row), row).first->second;
        if (apart(row, own.strike) < apart(nearest, own.strike)) nearest = row;
    }
    return targets;
}

/// From the separatrix, along the outer midplane.
double upstream_distance(const Table& midplane, double psi) {
    return numerics::bracket(midplane["psi"].values, psi).of(midplane["distance"].values);
}

/// Eich's profile with the solver's two widths, and the height and background that fit the samples best.
Curve eich_curve(const Curve& samples, double width, double spreading) {
    std::vector<tokamak::EichSample> points;
    points.reserve(samples.x.size());
    for (std::size_t n = 0; n < samples.x.size(); ++n) points.push_back({samples.x[n], samples.y[n]});
    const auto profile = tokamak::EichProfile::through(points, width, spreading);
    Curve fit{fmt::format("Eich: λq = {:.3g} mm, S = {:.3g} mm", width, spreading), {}, {}, Curve::Kind::reference};
    for (int n = 0; n <= 200; ++n) {
        fit.x.push_back(std::lerp(samples.x.front(), samples.x.back(), n / 200.0));
        fit.y.push_back(profile(fit.x.back()));
    }
    return fit;
}

void add_targets(Page& page, const Subject& subject) {
    const Table wall = subject.run.table("wall");
    const Table midplane = subject.run.table("midplane");
    if (wall.rows() == 0 || midplane.rows() < 2) return;
    page.add(curves("along the wall", wall, "arc", "heat_load", {"heat_load"}));
    const auto targets = targets_of(wall);
    for (const std::string name : {"parallel_heat_flux", "density", "electron_temperature"}) {
        if (!wall.has(name)) continue;
        Figure figure{name, {"distance from the separatrix at the midplane [mm]"}, {wall[name].label()}};
        for (const auto& [strike, rows] : targets) {
            Curve& curve = figure.curves.emplace_back();
            curve.name = fmt::format("R = {:.2f} m, Z = {:.2f} m", wall["R"].values[strike], wall["Z"].values[strike]);
            curve.kind = Curve::Kind::dots;
            for (const auto& [psi, row] : rows) {
                curve.x.push_back(1e3 * upstream_distance(midplane, psi));
                curve.y.push_back(wall[name].values[row]);
            }
        }
        // The results are of the job's last step, so they describe only that step's snapshot.
        const analysis::Document& summary = subject.run.summary();
        const auto width = summary.number("results.lambda_q");
        const bool is_current = summary.number("steps") == subject.run.snapshots().rbegin()->first;
        // Of two targets at one radius, the solver has fitted the one with more power, which may be either.
        const auto radius = [&](std::size_t n) { return wall["R"].values[targets[n].strike]; };
        const bool has_outer = targets.size() == 2 && radius(0) > 1.02 * radius(1);
        if (name == "parallel_heat_flux" && width && is_current && has_outer)
            figure.curves.push_back(
                eich_curve(figure.curves[0], 1e3 * *width, 1e3 * summary.required("results.spreading")));
        page.add(figure);
    }
}

void add_balances(Page& page, const Subject& subject) {
    Table series = subject.series;
    if (series.rows() > 0 && series["step"].values.front() == 0)  // no step has been balanced yet
        for (auto& column : series.columns) column.values.erase(column.values.begin());
    const auto in_play = [&](Names names) {
        std::erase_if(names, [&](const std::string& name) {
            return !series.has(name) ||
                   std::ranges::all_of(series[name].values, [](double value) { return value == 0; });
        });
        return names;
    };
    const bool is_steady = series.has("imbalance");
    const std::string x = is_steady ? "step" : "time";
    page.add(curves("particles", series, x, "rate",
                    in_play({"core_particles", "puff", "source_particles", "recycled", "wall_particles", "pumped",
                             "particle_storage"})));
    page.add(curves("power", series, x, "power",
                    in_play({"core_power", "source_power", "drift_work", "wall_power", "radiation", "ionisation_power",
                             "neutral_power", "energy_storage"})));
    page.add(curves("what the balances leave over", series, x, "share", columns_ending(series, "_defect")));
    page.add(curves("content", series, x, "count", in_play({"particles", "atoms"})));
    page.add(curves("of the density, between planes", series, x, "fluctuation", {"fluctuation"}));
    page.add(is_steady ? curves("of the search for the steady state", series, x, "imbalance", {"imbalance"})
                       : curves("time step", series, x, "dt", {"dt"}));
}

}  // namespace

Parts edge_parts() {
    return {{"Poloidal plane", add_maps},
            {"Outer midplane", add_midplane},
            {"Targets", add_targets},
            {"Balances", add_balances}};
}

}  // namespace flumen::report
