#include "solvers/edge/output/profiles.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "numerics/interpolation.hpp"
#include "solvers/edge/mesh/wall.hpp"
#include "tokamak/eich.hpp"

namespace flumen::edge {

Profiles::Profiles(const Grid& grid, const Stage& stage, std::vector<ShownField> fields)
    : mesh_(grid.mesh()), fields_(std::move(fields)) {
    const GridView& view = grid.view();
    std::vector<std::vector<double>> means;
    means.reserve(fields_.size());
    for (const ShownField& field : fields_) means.push_back(plane_means(field.in(stage), 0, view.cells, view.planes));
    std::vector<double> own;
    for (const auto& point : mesh_.midplane)
        for (std::size_t n = 0; n < fields_.size() && grid.own_row(point.cell) >= 0; ++n)
            own.push_back(fields_[n].factor * means[n][grid.own_row(point.cell)]);
    midplane_ = grid.on_all_ranks(own);

    const auto flux = [&](int which) {
        return plane_means(stage.flux[which], view.inner_faces, view.boundary_faces, view.planes);
    };
    const std::array fluxes{flux(flux::particles), flux(flux::ion_energy),   flux(flux::electron_energy),
                            flux(flux::current),   flux(flux::field_energy), flux(flux::reflected_energy)};
    own.clear();
    for (int n = 0; const auto [row, s] : grid.boundary_sides()) {
        if (grid.cell(row).neighbours[s] == beyond::wall)
            own.insert(own.end(), {static_cast<double>(grid.layout().global_row(row)), static_cast<double>(s),
                                   fluxes[0][n], fluxes[1][n] + fluxes[2][n] + fluxes[4][n], fluxes[3][n],
                                   means[0][row], means[1][row], means[2][row], means[3][row], fluxes[5][n]});
        ++n;
    }
    const auto all = grid.on_all_ranks(own);
    const double copies = mesh_.planes * mesh_.wedges;
    for (const double* of = all.data(); of != all.data() + all.size(); of += 10) {
        const int cell = static_cast<int>(of[0]);
        const int s = static_cast<int>(of[1]);
        const WallPatch patch(mesh_, mesh_.cells[cell], s);
        wall_.push_back({cell,
                         s,
                         patch.at,
                         patch.arc,
                         patch.length,
                         copies * patch.area,
                         copies * std::abs(parallel_area(mesh_, mesh_.cells[cell], s)),
                         copies * of[2],
                         copies * elementary_charge * (of[3] + of[9]),
                         copies * elementary_charge * of[9],
                         copies * elementary_charge * (of[3] + atomic::hydrogen_potential * of[2]),
                         copies * of[4],
                         {of[5], of[6], of[7], of[8]}});
    }
    std::ranges::stable_sort(wall_, {}, &WallFace::arc);
    add_up_loads();
}

/// The patches of the sheaths tile the wall, and those of the faces along the field lie on top of them.
void Profiles::add_up_loads() {
    for (WallFace& face : wall_) {
        const auto add = [&](const WallFace& other) {
            face.load += other.power / other.area;
            face.ion_flux += other.ions / other.area;
        };
        add(face);
        if (!mesh_.wall) continue;
        for (const WallFace& other : wall_)
            if ((other.parallel_area == 0) != (face.parallel_area == 0) &&
                std::abs(std::remainder(face.arc - other.arc, mesh_.wall->perimeter())) < other.length / 2)
                add(other);
    }
}

std::string Profiles::wall_table() const {
    std::string text =
        "arc,R,Z,psi,area,ions,power,current,ion_flux,heat_load,parallel_heat_flux,density,velocity,ion_temperature,"
        "electron_temperature,reflected_power\n";
    for (const WallFace& face : wall_)
        text += fmt::format(
            "{}\n", fmt::join(std::array{face.arc, face.at.r, face.at.z, mesh_.cells[face.cell].level, face.area,
                                         face.ions, face.power, face.current, face.ion_flux, face.load,
                                         face.parallel_area > 0 ? face.plasma_power / face.parallel_area : 0,
                                         face.gas.n, face.gas.u, face.gas.ti, face.gas.te, face.reflected_power},
                              ","));
    return text;
}

std::string Profiles::midplane_table() const {
    if (mesh_.midplane.empty()) return "";
    std::string text = "distance,psi";
    for (const ShownField& field : fields_) text += "," + field.info.name;
    for (std::size_t n = 0; const auto& point : mesh_.midplane)
        text += fmt::format("\n{},{},{}", point.distance, mesh_.cells[point.cell].level,
                            fmt::join(std::span(midplane_).subspan(n++ * fields_.size(), fields_.size()), ","));
    return text + "\n";
}

double Profiles::midplane_distance(double level) const {
    std::vector<double> levels;
    std::vector<double> distances;
    for (const auto& point : mesh_.midplane) {
        levels.push_back(mesh_.cells[point.cell].level);
        distances.push_back(point.distance);
    }
    return numerics::bracket(levels, level).of(distances);
}

/// The sheaths around one end of the first open surface through the outer midplane: the end that gets more power or, if
/// they lie on different sides of the machine, the outer one.
std::vector<Profiles::WallFace> Profiles::outer_target() const {
    const auto first_open =
        std::ranges::find_if(mesh_.midplane, [&](auto point) { return !mesh_.cells[point.cell].is_closed; });
    if (first_open == mesh_.midplane.end()) return {};
    const auto end_of = [&](int s) {
        int cell = first_open->cell;
        while (mesh_.cells[cell].neighbours[s] >= 0) cell = mesh_.cells[cell].neighbours[s];
        return *std::ranges::find_if(wall_, [&](const WallFace& face) { return face.cell == cell && face.side == s; });
    };
    const WallFace ends[2] = {end_of(side::behind), end_of(side::ahead)};
    const bool are_alike = std::abs(ends[0].at.r / ends[1].at.r - 1) < 0.02;
    const WallFace& strike = ends[are_alike ? ends[1].power > ends[0].power : ends[1].at.r > ends[0].at.r];

    std::vector<WallFace> sheaths;
    std::ranges::copy_if(wall_, std::back_inserter(sheaths),
                         [&](const WallFace& face) { return face.side == strike.side; });
    const auto ring = [&](std::ptrdiff_t n) {
        return mesh_.cells[sheaths[(n + sheaths.size()) % sheaths.size()].cell].place[0];
    };
    const auto middle = std::ranges::find(sheaths, strike.cell, &WallFace::cell) - sheaths.begin();
    std::vector<WallFace> target{strike};
    for (const int way : {-1, 1})
        for (auto n = middle + way; std::abs(ring(n) - ring(middle)) == std::abs(n - middle); n += way)
            target.push_back(sheaths[(n + sheaths.size()) % sheaths.size()]);
    return target;
}

std::map<std::string, double> Profiles::results() const {
    std::map<std::string, double> results;
    if (!wall_.empty()) results["peak_heat_load"] = std::ranges::max(wall_, {}, &WallFace::load).load;
    for (std::size_t n = 1; n < mesh_.midplane.size(); ++n) {
        const double inside = mesh_.midplane[n - 1].distance;
        const double outside = mesh_.midplane[n].distance;
        for (const std::size_t field : {0, 2, 3})
            if (inside < 0 && outside >= 0)
                results["separatrix_" + fields_[field].info.name] =
                    std::lerp(midplane_[(n - 1) * fields_.size() + field], midplane_[n * fields_.size() + field],
                              inside / (inside - outside));
    }
    std::vector<tokamak::EichSample> samples;
    const auto target = outer_target();
    const double strike_width = target.empty() ? 0 : mesh_.cells[target.front().cell].level_width;
    samples.reserve(target.size());
    for (const WallFace& face : target)
        samples.push_back({midplane_distance(mesh_.cells[face.cell].level), face.plasma_power / face.parallel_area});
    if (const auto fit = tokamak::fit_eich(samples)) {
        // A profile that the spreading has made Gaussian leaves the width free to fall far below a cell.
        if (fit->width > 0.25 * (midplane_distance(1 + strike_width) - midplane_distance(1)))
            results["lambda_q"] = fit->width;
        results["spreading"] = fit->spreading;
    }
    return results;
}

}  // namespace flumen::edge
