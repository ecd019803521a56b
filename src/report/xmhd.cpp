#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "drawing/colours.hpp"
#include "drawing/contours.hpp"
#include "report/parts.hpp"

namespace flumen::report {
namespace {

constexpr int surfaces = 20;

bool is_linear(const Subject& subject) { return subject.run.settings().has("linear.n"); }

bool has_table(const Subject& subject, const std::string& name) {
    return std::ranges::count(subject.run.table_names(), name) > 0;
}

void add_poincare(Page& page, const Subject& subject, const Snapshot& snapshot) {
    const Table table = subject.run.table("poincare");
    Figure figure = mesh_figure(snapshot);
    figure.title = "Poincare section at phi = 0, at the last checkpoint";
    figure.overlays.front().pen = {{235, 235, 235}, 0.4};
    for (std::size_t row = 0; row < table.rows(); ++row) {
        if (row == 0 || table["line"].values[row] != table["line"].values[row - 1])
            figure.overlays.push_back({{}, {drawing::palette(figure.overlays.size()), 1.8}});
        const double x = table["x"].values[row];
        const double z = table["z"].values[row];
        figure.overlays.back().lines.push_back({{x, z}, {x, z}});
    }
    page.add(figure);
}

void add_geometry(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    page.add(mesh_figure(*snapshot));
    // In 3D the contours of psi are no flux surfaces.
    if (has_table(subject, "poincare")) return add_poincare(page, subject, *snapshot);
    const std::string name = is_linear(subject) ? "equilibrium_psi" : "psi";
    if (among_fields(*snapshot, {name}).empty()) return page.note("The snapshot holds no psi, so no flux surfaces.");

    auto flux = snapshot->resample(name, {.level = 3});
    const analysis::Axis& x = flux.axes[0];
    const analysis::Axis& y = flux.axes[1];
    // A periodic slab keeps a uniform field apart from psi.
    const double field_x = subject.run.settings().number("equilibrium.uniform_field.0").value_or(0);
    const double field_z = subject.run.settings().number("equilibrium.uniform_field.1").value_or(0);
    for (std::int64_t n = 0; n < std::ssize(flux.values); ++n)
        flux.values[n] += field_z * x.centre(n % x.count) - field_x * y.centre(n / x.count);
    Figure figure = mesh_figure(*snapshot);
    figure.title = is_linear(subject) ? "flux surfaces of the equilibrium" : "flux surfaces, " + time_of(*snapshot);
    figure.overlays.front().pen = {{225, 225, 225}, 0.4};
    figure.overlays.push_back({drawing::contours(flux, surfaces), {{213, 94, 0}, 1}});
    page.add(figure);
}

void add_fields(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    const Names wanted =
        is_linear(subject)
            ? Names{"psi_re", "psi_im", "current_phi_re", "velocity_x_re", "velocity_x_im", "pressure_re"}
            : Names{"psi", "current_phi", "density", "pressure", "velocity_x", "field_phi"};
    const Names fields = among_fields(*snapshot, wanted);
    for (const auto& field : fields.empty() ? snapshot->field_names() : fields) {
        Figure figure = slice_figure(*snapshot, field);
        if (is_linear(subject)) figure.title = field;
        page.add(figure);
    }
}

void add_energies(Page& page, const Subject& subject) {
    const Table& series = subject.series;
    const Names energies = columns_ending(series, "_energy");
    if (series.rows() == 0) return;
    if (is_linear(subject) && series.rows() < 3) {
        std::vector<std::pair<std::string, double>> parts;
        for (const auto& name : energies) parts.emplace_back(name, series[name].values.back());
        return page.bars(parts, subject.run.units().of("energy"));
    }
    Figure figure = curves("energies", series, "time", "energy", energies);
    figure.y.logarithmic = true;
    page.add(figure);
    if (is_linear(subject)) return;
    Names kinetic;
    for (const auto& column : series.columns)
        if (column.name.starts_with("kinetic_energy") && kinetic.size() < 7) kinetic.push_back(column.name);
    Figure motion = curves("kinetic energy", series, "time", "kinetic_energy", kinetic);
    motion.y.logarithmic = kinetic.size() > 1;
    page.add(motion);
    page.add(relative_changes("conservation", series, {"mass", "energy"}));
}

void add_islands(Page& page, const Subject& subject) {
    if (has_table(subject, "safety_factor"))
        page.add(curves("safety factor", subject.run.table("safety_factor"), "r", "q", {"q"}));
    if (!has_table(subject, "resonances")) return;
    const Table table = subject.run.table("resonances");
    std::vector<std::pair<std::string, double>> widths;
    widths.reserve(table.rows());
    for (std::size_t row = 0; row < table.rows(); ++row)
        widths.emplace_back(fmt::format("m/n = {}/{} at r = {:.3g}", table["m"].values[row], table["n"].values[row],
                                        table["r"].values[row]),
                            table["island_width"].values[row]);
    page.note("The widths of the islands, from the resonant field at the last checkpoint:");
    page.bars(widths, "L0");
}

void add_wall(Page& page, const Subject& subject) {
    const Table& series = subject.series;
    if (!columns_ending(series, "wall_current").empty()) {
        page.add(curves("force on the wall", series, "time", "force",
                        {"wall_force_z", "wall_force_radial", "wall_force_x", "wall_force_y"}));
        page.add(curves("currents", series, "time", "current", {"current", "wall_current", "halo_current"}));
    }
    if (!columns_ending(series, "radiated_power").empty())
        page.add(curves("radiated power", series, "time", "radiated_power", {"radiated_power"}));
}

}  // namespace

Parts xmhd_parts() {
    return {{"Mesh and flux surfaces", add_geometry},
            {"Safety factor and islands", add_islands},
            {"Fields", add_fields},
            {"Energies", add_energies},
            {"Wall and radiation", add_wall}};
}

}  // namespace flumen::report
