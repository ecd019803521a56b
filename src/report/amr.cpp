#include "report/parts.hpp"

namespace flumen::report {
namespace {

void add_slices(Page& page, const Subject& subject) {
    const auto snapshot = subject.snapshot();
    const Names fields = snapshot->field_names();
    page.add(slice_figure(*snapshot, fields.at(0), {}, true));
    for (const auto& field : fields) {
        if (field == "velocity_z" && snapshot->axes({}).size() == 2) continue;
        page.add(slice_figure(*snapshot, field));
    }
}

void add_conservation(Page& page, const Subject& subject) {
    Table own = subject.series;
    for (auto& column : own.columns)
        for (std::size_t n = 0; n < own.rows() && own.has(column.name + "_added"); ++n)
            column.values[n] -= own[column.name + "_added"].values[n];
    for (auto& column : own.columns)
        for (std::size_t n = 0; n < own.rows() && column.name == "energy" && own.has("potential_energy"); ++n)
            column.values[n] += own["potential_energy"].values[n] - own["potential_energy"].values[0];
    Names conserved = columns_ending(own, "_mass");
    std::erase(conserved, "ionised_mass");
    if (own.has("mass")) conserved.insert(conserved.begin(), {"mass", "energy"});
    page.add(relative_changes("less what floors and sources added", own, conserved));
    Names momenta;
    Names energies{"energy", "kinetic_energy", "magnetic_energy", "potential_energy", "binding_energy"};
    for (const char* end : {"momentum_x", "momentum_y", "momentum_z"})
        for (const auto& name : columns_ending(own, end)) momenta.push_back(name);
    for (const auto& name : columns_ending(own, "_kinetic_energy")) energies.push_back(name);
    page.add(curves("momentum", subject.series, "time", "momentum", momenta));
    page.add(curves("energy", subject.series, "time", "energy", energies));
}

void add_history(Page& page, const Subject& subject) {
    const Table& series = subject.series;
    if (series.has("redshift"))
        page.add(curves("extremes of the density", series, "time", "density", {"density_max", "density_min"}));
    if (const Names counts = columns_ending(series, "_count"); !counts.empty())
        page.add(curves("particles", series, "time", "count", counts));
    if (!series.has("photons")) return;
    page.add(curves("ionised share of the volume", series, "time", "share", {"ionised_volume"}));
    page.add(curves("photons", series, "time", "count",
                    {"photons_emitted", "photons_absorbed", "photons_escaped", "photons"}));
}

void add_effort(Page& page, const Subject& subject) {
    page.add(curves("leaf cells", subject.series, "time", "cells", {"cells"}));
    page.add(curves("time step", subject.series, "time", "dt", {"dt"}));
    page.add(curves("cells that lost positivity", subject.series, "time", "count", {"retried_cells", "floored_cells"}));
}

}  // namespace

Parts amr_parts() {
    return {{"Slices", add_slices},
            {"Particles and light", add_history},
            {"Conservation", add_conservation},
            {"Mesh and steps", add_effort}};
}

}  // namespace flumen::report
