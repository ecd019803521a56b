#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "analysis/reductions.hpp"
#include "config/table.hpp"
#include "config/text.hpp"
#include "report/parts.hpp"

namespace flumen::report {
namespace {

using analysis::Column;

/// Height goes up.
Figure upright(Figure figure) {
    std::swap(figure.x, figure.y);
    for (Curve& curve : figure.curves) std::swap(curve.x, curve.y);
    return figure;
}

Column sum(const Table& table, const std::string& first, const std::string& second) {
    Column total{{first + " + " + second, table[first].unit}, table[first].values};
    for (std::size_t n = 0; n < table.rows(); ++n) total.values[n] += table[second].values[n];
    return total;
}

/// The wind beside u*/κ ln(z/z0) or, over a resolved wall, u* (ln(z u*/ν)/κ + 5.2).
Figure log_law(const analysis::Document& settings, Table means, double wall_stress) {
    Column speed{{"speed", means["u"].unit}, Values(means.rows())};
    for (std::size_t n = 0; n < means.rows(); ++n)
        speed.values[n] = std::hypot(means["u"].values[n], means["v"].values[n]);
    means.columns.push_back(speed);
    Figure figure = curves("mean wind", means, "z", "speed", {"speed"});
    figure.x.logarithmic = true;
    figure.curves.at(0).kind = Curve::Kind::dots;

    const double friction = std::sqrt(wall_stress);
    const double kappa = settings.number("fluid.von_karman").value_or(0.4);
    const double viscous = settings.number("fluid.viscosity").value_or(0) / friction * std::exp(-5.2 * kappa);
    const bool is_resolved = config::lower_case(settings.text("bottom.kind")) == "no_slip";
    const double roughness = is_resolved ? viscous : settings.number("bottom.roughness").value_or(0);
    if (!(roughness > 0 && friction > 0)) return figure;
    Curve law{fmt::format("log law: u* = {:.3g}, z0 = {:.3g}", friction, roughness), {}, {}, Curve::Kind::reference};
    for (const double z : means["z"].values) {
        if (!(z > roughness)) continue;
        law.x.push_back(z);
        law.y.push_back(friction / kappa * std::log(z / roughness));
    }
    figure.curves.push_back(law);
    return figure;
}

void add_profiles(Page& page, const Subject& subject) {
    Table means = subject.run.table("profiles");
    const Table& series = subject.series;
    if (means.rows() == 0) {
        page.note(
            "Means over time, stresses and spectra come with the first checkpoint after averages.start. "
            "These are the last snapshot's means over planes.");
        const auto snapshot = subject.snapshot();
        const Names wind = among_fields(*snapshot, {"u", "v"});
        if (wind.size() < 2 || series.rows() == 0) return;
        page.add(log_law(subject.run.settings(), profile(*snapshot, wind, {}, "z"),
                         std::hypot(series["wall_stress_x"].values.back(), series["wall_stress_y"].values.back())));
        return;
    }
    page.add(log_law(subject.run.settings(), means, std::hypot(means["tau_xz"].values[0], means["tau_yz"].values[0])));
    means.columns.push_back(sum(means, "uw", "tau_xz"));
    page.add(upright(curves("shear stress", means, "z_face", "stress", {"uw", "tau_xz", "uw + tau_xz"})));
    Figure variances = curves("resolved variances", means, "z", "variance", {"uu", "vv"});
    variances.curves.push_back({"ww", means["z_face"].values, means["ww"].values});
    page.add(upright(variances));
    if (!means.has("temperature")) return;
    means.columns.push_back(sum(means, "wt", "heat_flux"));
    page.add(upright(curves("mean temperature", means, "z", "temperature", {"temperature"})));
    page.add(upright(curves("heat flux", means, "z_face", "flux", {"wt", "heat_flux", "wt + heat_flux"})));
}

void add_spectra(Page& page, const Subject& subject) {
    const Table spectra = subject.run.table("spectra");
    if (spectra.rows() == 0) return;
    const Values& z = spectra["z"].values;
    const Values& kx = spectra["kx"].values;
    const auto modes = static_cast<std::size_t>(std::ranges::count(z, z.front()));
    for (const char* name : {"uu", "ww"}) {
        Figure figure{fmt::format("spectra of {} along x", name[0]),
                      {spectra["kx"].label(), true},
                      {spectra[name].label(), true}};
        const Values& density = spectra[name].values;
        for (std::size_t plane = 1; 2 * plane * modes <= z.size() && modes > 2; plane *= 2) {
            const auto first = static_cast<std::ptrdiff_t>((plane - 1) * modes);
            const auto part = [&](const Values& all) { return Values(&all[first + 1], &all[first + modes]); };
            figure.curves.push_back({fmt::format("z = {:.3g}", z[first]), part(kx), part(density)});
        }
        if (figure.curves.empty()) continue;
        const Curve& highest = figure.curves.back();
        const std::size_t from = highest.x.size() / 4;
        const double fall = std::pow(highest.x.back() / highest.x[from], -5.0 / 3);
        figure.curves.push_back({"slope -5/3",
                                 {highest.x[from], highest.x.back()},
                                 {highest.y[from], highest.y[from] * fall},
                                 Curve::Kind::reference});
        page.add(figure);
    }
}

/// The mean over the first group of turbines. Lines give their heights in metres, and stand on towers.
std::optional<double> hub_height(const analysis::Run& run) {
    const analysis::Document& settings = run.settings();
    const bool has_disks = settings.size("disks") > 0;
    const std::string group = has_disks ? "disks.0." : "lines.0.";
    double height = settings.number(group + "at.2").value_or(settings.number(group + "height").value_or(0));
    if (settings.has(group + "file")) {
        const auto file = run.folder() / settings.text(group + "file");
        const auto z = config::Table(config::read_text(file), file.string(), config::Table::Rows::list).column("z");
        height = std::accumulate(z.begin(), z.end(), 0.0) / static_cast<double>(z.size());
    }
    if (has_disks) return height;
    for (int n = 0; n < settings.size("rotor"); ++n)
        if (settings.text(fmt::format("rotor.{}.name", n)) == settings.text(group + "rotor"))
            return (height + settings.required(fmt::format("rotor.{}.hub_height", n))) /
                   settings.number("units.length").value_or(1);
    return std::nullopt;
}

/// A level plane at the hubs or near the ground, and an upright one through its slowest wind.
std::vector<Figure> wind_planes(const Snapshot& snapshot, const std::string& field, std::optional<double> hub) {
    const auto axes = snapshot.axes({});
    if (axes[0].count == 1 || axes[1].count == 1) return {slice_figure(snapshot, field)};
    const bool has_hub = hub && *hub >= axes[2].lower && *hub <= axes[2].upper();
    const double z = has_hub ? *hub : axes[2].centre(axes[2].count / 8);
    Figure level = slice_figure(snapshot, field, {{{"z", {z, z}}}});
    if (has_hub) level.title = "at hub height: " + level.title;
    if (axes[2].count == 1) return {level};
    const Values& wind = level.map->values;
    const double y = axes[1].centre((std::ranges::min_element(wind) - wind.begin()) / axes[0].count);
    return {level, slice_figure(snapshot, field, {{{"y", {y, y}}}})};
}

void add_planes(Page& page, const Subject& subject) {
    subject.run.snapshots();  // throws if there is none yet
    std::set<std::string> titles;
    for (const auto& output : subject.run.outputs()) {
        const auto snapshot = Snapshot::open(subject.run.snapshot(output));
        if (std::ranges::count(snapshot->axes({}), 1, &analysis::Axis::count) == 3) continue;
        for (const auto& field : among_fields(*snapshot, {"u", "mean_u"}))
            for (const Figure& figure : wind_planes(*snapshot, field, hub_height(subject.run)))
                if (titles.insert(figure.title).second) page.add(figure);
    }
}

void add_power(Page& page, const Subject& subject) {
    Table series = subject.series;
    const Names turbines = columns_ending(series, ".power");
    if (turbines.empty()) return;
    Column total{{"power", "W"}, Values(series.rows())};
    for (const auto& name : turbines)
        for (std::size_t n = 0; n < series.rows(); ++n) total.values[n] += subject.series[name].values[n];
    series.columns.push_back(total);
    page.add(curves("all turbines", series, "time", "power", {"power"}));
    std::vector<std::pair<std::string, double>> means;
    for (const auto& name : turbines) {
        const std::string result = name.substr(0, name.rfind('.')) + ".mean_power";
        if (const auto power = subject.run.summary().number("results." + result))
            means.emplace_back(result, *power / 1e6);
    }
    page.bars(means, "MW");
}

void add_history(Page& page, const Subject& subject) {
    const Table& series = subject.series;
    page.add(curves("mean kinetic energy", series, "time", "kinetic_energy", {"kinetic_energy"}));
    page.add(curves("stress on the bottom", series, "time", "stress", {"wall_stress_x", "wall_stress_y"}));
    page.add(curves("time step", series, "time", "dt", {"dt"}));
}

}  // namespace

Parts les_parts() {
    return {{"Profiles", add_profiles},
            {"Spectra", add_spectra},
            {"Wind", add_planes},
            {"Power", add_power},
            {"History", add_history}};
}

}  // namespace flumen::report
