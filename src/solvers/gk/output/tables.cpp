#include "solvers/gk/output/tables.hpp"

#include <algorithm>

namespace flumen::gk {
namespace {

template <class Visit>
void each_public_point(const Mesh& mesh, const Visit& visit) {
    for (int k = 0; k < mesh.view().planes; ++k)
        for (const int point : mesh.plane(k).active)
            if (!mesh.plane(k).places[point].is_private())
                visit(mesh.plane(k), point, mesh.view().spot(k, point).index);
}

}  // namespace

std::string profile_table(const Plasma& plasma, const Model& model, const Mesh& mesh) {
    const Stage& stage = plasma.stage();
    const Geometry& geometry = mesh.geometry();
    const auto download = [&](const double* from, int count) {
        std::vector<double> values(static_cast<std::size_t>(count) * stage.mesh.size());
        exec::download(values.data(), from, values.size() * sizeof(double));
        return values;
    };
    const auto band_of = [&](const Place& place) {
        return std::clamp(static_cast<int>((place.rho - geometry.inner_rho) /
                                           (geometry.outer_rho - geometry.inner_rho) * geometry.surfaces),
                          0, 4096);
    };
    int bands = 1;
    each_public_point(
        mesh, [&](const Plane& plane, int point, int) { bands = std::max(bands, band_of(plane.places[point]) + 1); });
    bands = static_cast<int>(mesh.split().ranks().max(bands));

    enum Column : int { volume, psi, rho, potential, first_moment };
    const int width = first_moment + 4 * stage.phase.all_species;
    std::vector<double> sums(static_cast<std::size_t>(bands) * width);
    const auto add = [&](int column, const auto& value) {
        each_public_point(mesh, [&](const Plane& plane, int point, int index) {
            sums[band_of(plane.places[point]) * width + column] +=
                plane.metrics[point].radius * value(plane.places[point], index);
        });
    };
    add(volume, [](const Place&, int) { return 1; });
    add(psi, [](const Place& place, int) { return place.psi; });
    add(rho, [](const Place& place, int) { return place.rho; });
    add(potential,
        [values = download(stage.fields(0, field::potential), 1)](const Place&, int index) { return values[index]; });
    std::string text = "psi,rho,potential";
    for (int s = 0; s < stage.phase.all_species; ++s) {
        text += fmt::format(",{0}_density,{0}_velocity,{0}_temperature", model.species[s].name);
        const auto values = download(stage.moments(s, 0), 4);
        for (int which = 0; which < 4; ++which)
            add(first_moment + 4 * s + which, [&](const Place& place, int index) {
                return values[which * stage.mesh.size() + index] * (which == moment::mu ? place.field : 1);
            });
    }
    sum_on_host(mesh.split().same_velocities(), sums);

    for (const double* row = sums.data(); row != sums.data() + sums.size(); row += width) {
        if (row[volume] == 0) continue;
        text += fmt::format("\n{},{},{}", row[psi] / row[volume], row[rho] / row[volume], row[potential] / row[volume]);
        for (int s = 0; s < stage.phase.all_species; ++s) {
            const double* own = row + first_moment + 4 * s;
            const Fluid fluid = Fluid::of(model.species[s].mass, 1, {own[0], own[1], own[2], own[3]});
            text += fmt::format(",{},{},{}", fluid.density / row[volume], fluid.velocity, fluid.temperature);
        }
    }
    return text + "\n";
}

std::string velocity_table(Plasma& plasma, const Model& model, const Mesh& mesh, const std::optional<Spot>& at) {
    const Stage& stage = plasma.stage();
    const PhaseView& phase = stage.phase;
    std::vector<double> values(static_cast<std::size_t>(phase.all_species) * phase.all_mu * phase.all_v);
    for (int s = phase.species.first; at && s < phase.species.end(); ++s)
        for (int k = phase.mu.first; k < phase.mu.end(); ++k)
            exec::download(&values[(s * phase.all_mu + k) * phase.all_v + phase.v.first],
                           plasma.f() + stage.row(phase.layer(s, k), at->index), phase.v.count * sizeof(double));
    values.insert(values.end(), {0, 0});
    if (at && mesh.split().leads_planes()) {
        values[values.size() - 2] = mesh.block_of(at->index);
        values.back() = mesh.plane(at->plane).metrics[at->point].field;
    }
    sum_on_host(mesh.split().ranks(), values);
    const auto block = static_cast<std::size_t>(values[values.size() - 2]);
    const double field = values.back();
    std::string text = "species,v_parallel,mu,f\n";
    const double* column = values.data();
    for (const Species& one : model.species) {
        VelocityGrid grid = one.grids[block];
        if (model.spectrum.is_used()) {  // its series is summed on a grid
            grid.view.most_v = 5 * grid.view.thermal_speed;
            grid.view.dv = grid.view.most_v / 32;
            grid.mu = mu_nodes(MuRule::square_root, 24, 12 * reference_temperature(grid.view) / field);
        }
        const Expansion<> series(model.spectrum, grid.view, field, column);
        const double* value = column;
        for (const MuNode& node : grid.mu)
            for (const double v : grid.speeds())
                text += fmt::format("{},{},{},{}\n", one.name, v, node.mu,
                                    model.spectrum.is_used() ? series.at(v, node.mu) : *value++);
        column += phase.all_mu * phase.all_v;
    }
    return text;
}

}  // namespace flumen::gk
