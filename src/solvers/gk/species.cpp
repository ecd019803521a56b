// A species' profiles, and the velocity grids or the spectrum that they need.
#include <numbers>

#include "config/error.hpp"
#include "solvers/gk/model.hpp"

namespace flumen::gk {
namespace {

/// The least T / B at which a Maxwellian's perpendicular temperature on the nodes is within 10% or, on a grid that is
/// coarse even at `hottest`, within eight times the error there.
double coldest_resolved(const std::vector<MuNode>& nodes, double hottest) {
    const auto error = [&](double scale) {
        double density = 0;
        double pressure = 0;
        for (const MuNode& node : nodes) {
            density += node.weight * std::exp(-node.mu / scale);
            pressure += node.weight * std::exp(-node.mu / scale) * node.mu / scale;
        }
        return std::abs(pressure / density - 1);
    };
    const double allowed = std::max(0.1, 8 * error(hottest));
    double scale = hottest;
    while (error(0.99 * scale) < allowed) scale *= 0.99;
    return scale;
}

}  // namespace

Species::Species(const config::Section& entry, const config::Section& grid, const Geometry& geometry,
                 const Survey& survey)
    : keys(entry),
      name(entry.text("name")),
      mass(entry.number("mass")),
      charge(entry.number("charge")),
      is_spectral(grid.has("moments")),
      temperature(entry.field("temperature")),
      perpendicular_temperature(temperature),
      perturbation(entry.field("perturbation")) {
    if (charge == 0) keys.refuse("charge", "must not be zero");
    if (keys.has("distribution")) {
        start = Start::formula;
        distribution = keys.field("distribution");
    } else {
        if (keys.has("density")) density = keys.field("density");
        if (keys.flag("canonical")) start = Start::canonical;
    }
    if (start == Start::local) {
        velocity = keys.field("velocity");
        if (keys.has("perpendicular_temperature")) perpendicular_temperature = keys.field("perpendicular_temperature");
    }
    is_spectral ? size_spectrum(grid, survey) : size_grids(grid, geometry, survey);
}

void Species::size_grids(const config::Section& grid, const Geometry& geometry, const Survey& survey) {
    grids.assign(geometry.blocks(), {{.mass = mass, .charge = charge}, {}});
    for (const Variables& at : survey.samples) {
        SpeciesView& view = grids[geometry.block_of(at[rho_variable])].view;
        const double speed = std::sqrt(temperature(at.items) / mass);
        view.thermal_speed = std::max(view.thermal_speed, speed);
        view.most_v = std::max(view.most_v, std::abs(velocity(at.items)) + 3.5 * std::numbers::sqrt2 * speed);
        view.most_mu = std::max(view.most_mu, 12 * perpendicular_temperature(at.items) / at[field_variable]);
    }
    for (const auto& [key, end] : {std::pair{"v_max", &SpeciesView::most_v}, {"mu_max", &SpeciesView::most_mu}}) {
        if (!keys.has(key)) continue;
        double widest = 0;
        for (const VelocityGrid& one : grids) widest = std::max(widest, one.view.*end);
        for (VelocityGrid& one : grids) one.view.*end = keys.number(key) * (one.view.*end / widest);
    }
    const auto points = grid.numbers("points");
    for (auto& [view, mu] : grids) {
        view.dv = 2 * view.most_v / points[0];
        view.measure = 2 * std::numbers::pi * view.dv / mass;
        mu = mu_nodes(chosen<MuRule>(grid, "mu", {"sqrt", "uniform", "laguerre"}), static_cast<int>(points[1]),
                      view.most_mu);
        for (const MuNode& node : mu)
            for (int n = 0; n < 2; ++n) {
                const auto face = [&](int end) {
                    return 4 * node.face[end] * (n == 0 ? 1 / node.gap[end] : 0.5) / node.weight;
                };
                view.mu_stiffness[n] = std::max(view.mu_stiffness[n], face(0) + face(1));
            }
        view.coldest_mu_scale = coldest_resolved(mu, view.most_mu / 12);
    }
}

// The moments of a Maxwellian fall as powers of T / tau - 1, so the mean of the extremes is best. The hottest place
// must keep room to heat up.
void Species::size_spectrum(const config::Section& grid, const Survey& survey) {
    double coldest = HUGE_VAL;
    double hottest = 0;
    for (const Variables& at : survey.samples)
        for (const double value : {temperature(at.items), perpendicular_temperature(at.items)}) {
            coldest = std::min(coldest, value);
            hottest = std::max(hottest, value);
        }
    const double tau = keys.has("reference_temperature") ? keys.number("reference_temperature")
                                                         : std::max((coldest + hottest) / 2, hottest / 1.5);
    const auto counts = grid.numbers("moments");
    const double speed = std::sqrt(tau / mass);
    grids = {{{.mass = mass,
               .charge = charge,
               .most_v = speed * hermite_nodes(static_cast<int>(counts[0])).back().at,
               .most_mu = mu_nodes(MuRule::laguerre, static_cast<int>(counts[1]), 12 * tau).back().mu,
               .thermal_speed = speed},
              {MuNode{}}}};
}

void Species::check_at(const Geometry& geometry, const Variables& at, bool is_active) const {
    const auto where = [&] { return geometry.describe({at[0], at[1]}, at[2]); };
    const auto value = [&](const char* key, const config::Formula& formula, double least) {
        const double result = formula(at.items);
        if (!(result > least && std::isfinite(result)))
            keys.refuse(
                key, fmt::format("is {:.4g} at {}{}", result, where(), is_active ? "" : ", just beyond the boundary"));
        return result;
    };
    if (density) value("density", *density, 0);
    const double speed = std::sqrt(value("temperature", temperature, 0) / mass);
    const double mu_scale = value("perpendicular_temperature", perpendicular_temperature, 0) / at[field_variable];
    const double flow = std::abs(value("velocity", velocity, -HUGE_VAL));
    if (is_active) value("perturbation", perturbation, -1);
    if (is_spectral) {
        const double hottest = std::max(mass * speed * speed, mu_scale * at[field_variable]);
        if (const double tau = reference_temperature(grids.front().view); hottest >= 2 * tau)
            keys.refuse("reference_temperature",
                        fmt::format("is {:.4g}: the moments of {} diverge at {}, where the temperature {:.4g} is twice "
                                    "that or more",
                                    tau, name, where(), hottest));
    }
    if (!is_active || is_spectral) return;
    const SpeciesView& view = grids[geometry.block_of(at[rho_variable])].view;

    // The ends must lie where a Maxwellian has fallen by exp(-6.25).
    if (const double needed = flow + 2.5 * std::numbers::sqrt2 * speed; view.most_v < needed)
        keys.refuse(
            "v_max",
            fmt::format(
                "is {:.4g}: the velocity grid of {} is too narrow for its profiles at {}, which need {:.4g} or more",
                view.most_v, name, where(), needed));
    if (view.most_mu < 6.25 * mu_scale)
        keys.refuse(
            "mu_max",
            fmt::format(
                "is {:.4g}: the velocity grid of {} is too narrow for its profiles at {}, which need {:.4g} or more",
                view.most_mu, name, where(), 6.25 * mu_scale));
    if (view.dv > 1.3 * speed || mu_scale < view.coldest_mu_scale)
        keys.refuse("temperature", fmt::format("is too low at {} for the grid in {} of {}, which is sized for its "
                                               "hottest place. Raise velocity.points, or add mesh.blocks.",
                                               where(), view.dv > 1.3 * speed ? "v" : "mu", name));
}

}  // namespace flumen::gk
