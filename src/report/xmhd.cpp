#include <cmath>

#include "drawing/contours.hpp"
#include "report/parts.hpp"

namespace flumen::report {
namespace {

constexpr int surfaces = 20;

bool is_linear(const Subject& subject) { return subject.run.settings().has("linear.n"); }

void add_geometry(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    page.add(mesh_figure(*snapshot));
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
    page.add(curves("kinetic energy", series, "time", "kinetic_energy", {"kinetic_energy"}));
    page.add(relative_changes("conservation", series, {"mass", "energy"}));
}

}  // namespace

Parts xmhd_parts() {
    return {{"Mesh and flux surfaces", add_geometry}, {"Fields", add_fields}, {"Energies", add_energies}};
}

}  // namespace flumen::report
