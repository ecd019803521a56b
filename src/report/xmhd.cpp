#include <cmath>

#include "config/text.hpp"
#include "drawing/contours.hpp"
#include "report/parts.hpp"
#include "tokamak/equilibrium.hpp"

namespace flumen::report {
namespace {

constexpr int surfaces = 20;

bool is_linear(const Subject& subject) { return subject.run.settings().has("linear.n"); }

/// The snapshots of a linear run hold only the mode, so its equilibrium is taken from the case.
std::function<double(double, double)> given_flux(const analysis::Run& run) {
    if (run.settings().has("equilibrium.file")) {
        const auto path = run.folder() / run.settings().text("equilibrium.file");
        const auto equilibrium = std::make_shared<tokamak::Equilibrium>(
            tokamak::Geqdsk::read(config::read_text(path), path.string()), path.string());
        return [equilibrium](double r, double z) { return equilibrium->level({r, z}).value; };
    }
    const auto formula = run.settings().formula("equilibrium.psi", {"x", "z"});
    if (!formula || formula->variables_used() == 0) return {};
    return [formula](double x, double z) { return (*formula)(std::array{x, z}.data()); };
}

void add_geometry(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    page.add(mesh_figure(*snapshot));
    const auto given = is_linear(subject) ? given_flux(subject.run) : nullptr;
    if (is_linear(subject) ? !given : among_fields(*snapshot, {"psi"}).empty())
        return page.note("Neither the snapshot nor the case holds the flux surfaces.");

    auto flux = snapshot->resample(given ? snapshot->field_names().at(0) : "psi", {.level = 3});
    const analysis::Axis& x = flux.axes[0];
    const analysis::Axis& y = flux.axes[1];
    // A periodic slab keeps a uniform field apart from psi.
    const double field_x = subject.run.settings().number("equilibrium.uniform_field.0").value_or(0);
    const double field_z = subject.run.settings().number("equilibrium.uniform_field.1").value_or(0);
    for (std::int64_t n = 0; n < std::ssize(flux.values); ++n) {
        const double across = x.centre(n % x.count);
        const double up = y.centre(n / x.count);
        if (given && !std::isnan(flux.values[n])) flux.values[n] = given(across, up);
        flux.values[n] += field_z * across - field_x * up;
    }
    Figure figure = mesh_figure(*snapshot);
    figure.title = given ? "flux surfaces, as the case gives them" : "flux surfaces, " + time_of(*snapshot);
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
