#include "solvers/xmhd/equilibrium/equilibrium_file.hpp"

#include "solvers/xmhd/physics/units.hpp"

namespace flumen::xmhd {
namespace {

/// μ0 times the current inside a flux surface of the file, by Ampère's law.
double current_of_flux(const tokamak::Equilibrium& field, double level) {
    const auto wall = field.surface(level, 4096);
    double current = 0;
    for (std::size_t n = 0; n < wall.size(); ++n) {
        const tokamak::Point step = wall[(n + 1) % wall.size()] - wall[(n + wall.size() - 1) % wall.size()];
        current += tokamak::cross(field.psi(wall[n]).gradient, step) / (2 * wall[n].r);
    }
    return current;
}

/// The same from its profiles: -∫ (μ0 R p' + F F'/R) dR dZ, shell by shell.
double current_of_profiles(const tokamak::Equilibrium& field, double level) {
    constexpr int shells = 50;
    double current = 0;
    std::array<double, 2> inner{};  // ∫ R dR dZ and ∫ dR dZ / R
    for (int shell = 0; shell < shells; ++shell) {
        const auto line = field.surface(level * (shell + 1) / shells, 128);
        std::array<double, 2> outer{};
        for (std::size_t n = 0; n < line.size(); ++n) {
            const double rise = (line[(n + 1) % line.size()].z - line[(n + line.size() - 1) % line.size()].z) / 2;
            outer[0] += line[n].r * line[n].r / 2 * rise;
            outer[1] += std::log(line[n].r) * rise;
        }
        const double middle = level * (shell + 0.5) / shells;
        current -= si::mu_0 * field.pressure_prime(middle) * std::abs(outer[0] - inner[0]) +
                   field.ff_prime(middle) * std::abs(outer[1] - inner[1]);
        inner = outer;
    }
    return current;
}

}  // namespace

std::unique_ptr<EquilibriumFile> EquilibriumFile::read(const config::Section& table) {
    if (!table.has("file")) return nullptr;
    const auto [name, text] = table.file("file");
    const auto file = tokamak::Geqdsk::read(text, name);
    const tokamak::Equilibrium field(file, name, {.reverse_current = table.flag("reverse_current")});
    return std::make_unique<EquilibriumFile>(field, std::copysign(file.current, field.current()));
}

// Here ψ = R Aφ, which has the opposite sign to that of `tokamak::Equilibrium`.
FluxProblem EquilibriumFile::problem(const config::Section& table, const MeshRecipe& mesh) const {
    const double to_pressure = si::mu_0 * table.number("pressure_scale");
    const double edge = mesh.wall_level().value_or(1);
    const double offset = mesh.wall_level() ? field.psi_at(edge) : 0;
    FluxProblem flux{
        .p_prime = [this, to_pressure](double level) { return -to_pressure * field.pressure_prime(level); },
        .ff_prime = [this](double level) { return -field.ff_prime(level); },
        .edge_level = edge,
        .edge_pressure = to_pressure * std::max(0.0, field.pressure(edge)),
        .edge_f = table.number("field_scale") * field.f(edge),
        .current = si::mu_0 * current,
        .guess = [this, offset](Xz at) { return offset - field.psi({at.x, at.z}).value; },
        .fills_the_mesh = mesh.wall_level() && !mesh.has_zones(),
        .axis = {field.axis().r, field.axis().z}};
    if (mesh.wall_level()) {
        flux.current = current_of_flux(field, edge);
    } else {
        for (const auto& x_point : field.x_points()) flux.x_points.push_back({x_point.at.r, x_point.at.z});
        if (field.is_limited()) flux.limiter.push_back({field.boundary_point().r, field.boundary_point().z});
        for (int n = 0; n < 400; ++n) {
            const auto point = field.wall().at(field.wall().perimeter() * n / 400);
            flux.limiter.push_back({point.r, point.z});
        }
    }
    const double carried = current_of_profiles(field, mesh.wall_level().value_or(0.99));
    if (!(std::abs(carried / *flux.current - 1) < 0.1))
        table.refuse("file",
                     fmt::format("contradicts itself: its p' and FF' carry {:.4g} A, but its current is {:.4g} A. "
                                 "Check their signs and units",
                                 carried / si::mu_0, *flux.current / si::mu_0));
    return flux;
}

}  // namespace flumen::xmhd
