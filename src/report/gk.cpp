#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "report/parts.hpp"

namespace flumen::report {
namespace {

using analysis::Axis;
using analysis::Column;

void add_maps(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    Names shown{"potential", "A_parallel"};
    for (const auto& field : snapshot->field_names())
        if (field.ends_with("_density")) shown.push_back(field);
    for (const auto& field : among_fields(*snapshot, shown)) page.add(slice_figure(*snapshot, field));
    for (const auto& field : shown)
        if (field.ends_with("_density")) page.add(fluctuation_figure(*snapshot, field));
}

/// The columns `<species>_<quantity>`.
Names of_species(const Subject& subject, const std::string& quantity) {
    const analysis::Document& settings = subject.run.settings();
    Names names(settings.size("species"));
    for (std::size_t n = 0; n < names.size(); ++n)
        names[n] = fmt::format("{}_{}", settings.text(fmt::format("species.{}.name", n)), quantity);
    return names;
}

void add_profiles(Page& page, const Subject& subject) {
    const Table profiles = subject.run.table("profiles");
    if (profiles.rows() == 0) return page.note("Profiles and velocity cuts come with the first checkpoint.");
    page.add(curves("potential", profiles, "rho", "potential", {"potential"}));
    for (const char* quantity : {"density", "temperature", "velocity"})
        page.add(curves(quantity, profiles, "rho", quantity, of_species(subject, quantity)));
}

/// A regular axis over nodes that need not be evenly spaced, and the node that is nearest to each of its cells.
std::pair<Axis, Values> covering(const Column& column, const std::set<double>& nodes) {
    constexpr int cells = 256;
    const double span = *nodes.rbegin() - *nodes.begin();
    const Axis axis{{column.name, column.unit}, *nodes.begin(), (span > 0 ? span : 1) / cells, cells};
    Values nearest = axis.centres().values;
    for (double& place : nearest)
        place = std::ranges::min(nodes, {}, [&](double node) { return std::abs(node - place); });
    return {axis, nearest};
}

void add_velocity_cuts(Page& page, const Subject& subject) {
    const Table cut = subject.run.table("velocity_cut");
    if (cut.rows() == 0) return;
    const Column& species = cut["species"];
    const Column& speed = cut["v_parallel"];
    const Column& moment = cut["mu"];
    for (const auto& name : std::set(species.texts.begin(), species.texts.end())) {
        std::map<std::pair<double, double>, double> values;
        std::set<double> speeds;
        std::set<double> moments;
        for (std::size_t row = 0; row < cut.rows(); ++row) {
            if (species.texts[row] != name) continue;
            values[{speed.values[row], moment.values[row]}] = cut["f"].values[row];
            speeds.insert(speed.values[row]);
            moments.insert(moment.values[row]);
        }
        const auto [across, nearest_speeds] = covering(speed, speeds);
        const auto [up, nearest_moments] = covering(moment, moments);
        analysis::Raster map{{"f", cut["f"].unit}, {across, up}};
        for (const double mu : nearest_moments)
            for (const double v : nearest_speeds)
                map.values.push_back(values.contains({v, mu}) ? values.at({v, mu}) : analysis::missing);
        Figure figure = Figure::of(name, map);
        figure.to_scale = false;
        figure.colours.logarithmic = true;
        page.add(figure);
    }
}

/// The amplitude that `[mode]` follows, beside the fitted rate.
void add_mode(Page& page, const Subject& subject) {
    Table series = subject.series;
    if (!series.has("mode_real") || series.rows() == 0) return;
    page.add(curves("amplitude", series, "time", "potential", {"mode_real", "mode_imaginary"}));
    Column size{{"amplitude", series["mode_real"].unit}, series["mode_real"].values};
    for (std::size_t n = 0; n < series.rows(); ++n)
        size.values[n] = std::hypot(size.values[n], series["mode_imaginary"].values[n]);
    series.columns.push_back(size);
    Figure figure = curves("growth", series, "time", "amplitude", {"amplitude"});
    figure.y.logarithmic = true;
    if (const auto rate = subject.run.summary().number("results.growth_rate")) {
        const Values& times = series["time"].values;
        const double start = std::max(times.front(), subject.run.settings().number("mode.start").value_or(0));
        const double last = size.values.back();
        figure.curves.push_back({fmt::format("slope of the fit: {:.4g}", *rate),
                                 {start, times.back()},
                                 {last * std::exp(*rate * (start - times.back())), last},
                                 Curve::Kind::reference});
    }
    page.add(figure);
}

void add_history(Page& page, const Subject& subject) {
    const Table& series = subject.series;
    Figure fields = curves("in the fields", series, "time", "energy", {"electric_energy", "magnetic_energy"});
    fields.y.logarithmic = true;
    page.add(fields);
    Names contents = of_species(subject, "particles");
    contents.emplace_back("energy");
    page.add(relative_changes("contents", series, contents));
    page.add(
        curves("what the balance of particles leaves over", series, "time", "defect", of_species(subject, "defect")));
    page.add(curves("what the balance of energy leaves over", series, "time", "energy_defect", {"energy_defect"}));
    if (series.has("neutrals_particles"))
        page.add(curves("neutrals", series, "time", "atoms",
                        {"neutrals_particles", "neutrals_source", "neutrals_reactions", "neutrals_boundary"}));
    page.add(curves("time step", series, "time", "dt", {"dt"}));
}

}  // namespace

Parts gk_parts() {
    return {{"Poloidal plane", add_maps},
            {"Profiles", add_profiles},
            {"Velocity space", add_velocity_cuts},
            {"Mode", add_mode},
            {"History", add_history}};
}

}  // namespace flumen::report
