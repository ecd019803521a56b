#include "solvers/gk/kinetics/initial.hpp"

#include <numbers>

#include "solvers/gk/kinetics/maxwellian.hpp"
#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

namespace profile {
enum : int { density, velocity, temperature, perpendicular_temperature, distribution, perturbation, count };
}

struct Profiles {
    exec::FormulaView formulas;
    int species;

    FLUMEN_INLINE double operator()(int which, const Variables& at) const {
        return formulas(species * profile::count + which, at.items);
    }
};

/// The background at one point.
struct LocalBackground {
    const Stage& stage;
    Profiles profiles;
    Species::Start start;
    double per_flux;
    Spot at;
    double v = 0;
    Real4 values{};  // the first four profiles

    FLUMEN_INLINE void evaluate(const Variables& where) {
        for (int which = 0; which < 4; ++which) values[which] = profiles(which, where);
    }

    FLUMEN_INLINE void move_to(double speed) {
        v = speed;
        if (start != Species::Start::canonical) return;
        const SpeciesView& kind = stage.phase.kinds[profiles.species];
        const Metric& metric = stage.mesh.metrics[at.table];
        const Place& place = stage.mesh.places[at.table];
        Place centre = place;  // in a torus, b_phi = -1 / bracket
        centre.psi += stage.model.delta * kind.mass * v / kind.charge * metric.radius / metric.bracket * per_flux;
        centre.rho = Place::rho_of(centre.psi, place.is_private());
        evaluate(variables_at(centre, stage.mesh.z(at.plane)));
    }

    FLUMEN_INLINE double operator()(double mu) const {
        if (start == Species::Start::formula) return profiles(profile::distribution, stage.mesh.variables(at, v, mu));
        return maxwellian(stage.phase.kinds[profiles.species].mass, values[profile::density],
                          values[profile::temperature], values[profile::perpendicular_temperature],
                          v - values[profile::velocity], mu * stage.mesh.metrics[at.table].field);
    }
};

/// A local Maxwellian has its moments in closed form. Other backgrounds are projected by Gauss's rules.
void fill_spectrum(const Stage& stage, const Profiles& profiles, Species::Start start, double per_flux, double* f) {
    const Spectrum spectrum = stage.phase.spectrum;
    exec::Array<QuadratureNode> s_storage;
    exec::Array<MuNode> y_storage;
    if (start != Species::Start::local) {
        s_storage.upload(hermite_nodes(spectrum.hermite + 16));
        y_storage.upload(mu_nodes(MuRule::laguerre, spectrum.laguerre + 10, 12));
    }
    const QuadratureNode* s_nodes = s_storage.data();
    const MuNode* y_nodes = y_storage.data();
    const Int2 nodes{s_storage.count(), y_storage.count()};
    for_each_point("gk.background_moments", stage.mesh, stage.mesh.all, [=] FLUMEN_DEVICE(const Spot& at) {
        const SpeciesView& kind = stage.phase.kinds[profiles.species];
        const double tau = reference_temperature(kind);
        const double speed = kind.thermal_speed;
        double* row = f + stage.row(stage.phase.layer(profiles.species, 0), at.index);
        LocalBackground background{stage, profiles, start, per_flux, at};
        background.evaluate(stage.mesh.variables(at));
        if (start == Species::Start::local) {
            const Real4& values = background.values;
            each_hermite(spectrum.hermite, values[profile::velocity] / speed, values[profile::temperature] / tau - 1,
                         [&](int p, double value) { row[p] = values[profile::density] * value; });
            for (int lane = spectrum.hermite; lane < spectrum.size(); ++lane)
                row[lane] = row[lane - spectrum.hermite] * (1 - values[profile::perpendicular_temperature] / tau);
            return;
        }
        for (int lane = 0; lane < spectrum.size(); ++lane) row[lane] = 0;
        for (int i = 0; i < nodes[0]; ++i) {
            background.move_to(speed * s_nodes[i].at);
            Vec<double, most_laguerre> sums{};
            for (int k = 0; k < nodes[1]; ++k) {
                const double part = 2 * std::numbers::pi * speed * speed * speed * s_nodes[i].weight *
                                    y_nodes[k].weight *
                                    background(y_nodes[k].mu * tau / stage.mesh.metrics[at.table].field);
                each_laguerre(spectrum.laguerre, y_nodes[k].mu, [&](int j, double value) { sums[j] += part * value; });
            }
            each_hermite(spectrum.hermite, s_nodes[i].at, -1, [&](int p, double value) {
                for (int j = 0; j < spectrum.laguerre; ++j) row[j * spectrum.hermite + p] += value * sums[j];
            });
        }
    });
    exec::synchronize();
}

/// Runs `body(spot, row of the first mu, lanes)` for the listed points of one species.
template <class Body>
void for_each_column(const char* name, const Stage& stage, const PointList& points, int s, const Body& body) {
    const Tiling tiling(stage.mesh, points, stage.phase.v.count);
    exec::for_each_tile(name, tiling.tiles(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        for_each_row(team, tiling.count(stage.mesh, team.tile), stage.phase.v.count, [&](int n, const Lanes& lanes) {
            const Spot at = tiling.spot(stage.mesh, team.tile, n);
            body(at, stage.row(stage.phase.layer(s, stage.phase.mu.first), at.index), lanes);
        });
    });
}

}  // namespace

Background::Background(const Model& model, const Mesh& mesh) : model_(model), mesh_(mesh) {
    for (const Species& one : model.species)
        for (const config::Formula& formula : {one.density.value_or(config::Formula(1)), one.velocity, one.temperature,
                                               one.perpendicular_temperature, one.distribution, one.perturbation})
            formulas_.add(formula);
    mesh.split().ranks().together([&] {
        for (int k = 0; k < mesh.view().planes; ++k) {
            const Plane& plane = mesh.plane(k);
            for (int point = 0; point < plane.size(); ++point)
                for (const Species& one : model.species) {
                    one.check_at(mesh.geometry(), variables_at(plane.places[point], mesh.view().z(k)),
                                 plane.kinds[point] == kind::active);
                    const SpeciesView& view = one.grids[plane.blocks[point]].view;
                    const Jacobian jacobian = Jacobian::of(plane.metrics[point], view, model.coefficients.delta);
                    if (std::abs(jacobian.twist) * view.most_v > jacobian.field / 2)
                        one.keys.refuse("mass", fmt::format("gives gyroradii that are not small against the field's "
                                                            "twist at {}: J would fall below B/2",
                                                            mesh.describe(mesh.view().spot(k, point).index)));
                }
        }
    });
}

void Background::fill(const Stage& stage, double* f) const {
    const double per_flux = mesh_.geometry().flux_range != 0 ? 1 / mesh_.geometry().flux_range : 0;
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s) {
        const Profiles profiles{formulas_.view(), s};
        const Species::Start start = model_.species[s].start;
        if (stage.phase.spectrum.is_used()) {
            fill_spectrum(stage, profiles, start, per_flux, f);
            continue;
        }
        for_each_column("gk.background", stage, stage.mesh.all, s,
                        [=] FLUMEN_DEVICE(const Spot& at, std::ptrdiff_t row, const Lanes& lanes) {
                            LocalBackground background{stage, profiles, start, per_flux, at};
                            background.evaluate(stage.mesh.variables(at));
                            lanes.each([&](int lane) {
                                background.move_to(stage.phase.kinds[s].v(stage.phase.v.first + lane));
                                for (int k = 0; k < stage.phase.mu.count; ++k)
                                    f[row + k * stage.layer_size() + lane] =
                                        background(stage.phase.node(s, stage.phase.mu.first + k).mu);
                            });
                        });
    }
}

void scale_rows(const Stage& stage, const PointList& points, const PointValues& factors, double* f) {
    for (int s = stage.phase.species.first; s < stage.phase.species.end(); ++s)
        for_each_column("gk.scale", stage, points, s,
                        [=] FLUMEN_DEVICE(const Spot& at, std::ptrdiff_t row, const Lanes& lanes) {
                            const double factor = factors(s, 0, at.index);
                            for (int k = 0; k < stage.phase.mu.count; ++k)
                                lanes.each([&](int lane) { f[row + k * stage.layer_size() + lane] *= factor; });
                        });
}

void Background::scale(const Stage& stage, double* f) const {
    exec::Array<double> storage(static_cast<std::size_t>(stage.mesh.size()) * stage.phase.all_species);
    const PointValues factors{storage.data(), stage.mesh.size(), 1};
    int neutraliser = -1;
    for (int s = 0; s < stage.phase.all_species; ++s) {
        const Species& one = model_.species[s];
        if (!one.density && one.start != Species::Start::formula) neutraliser = s;
        const Profiles profiles{formulas_.view(), s};
        const bool is_exact = one.density && one.start == Species::Start::local;
        for_each_point("gk.density_factor", stage.mesh, stage.mesh.all, [=] FLUMEN_DEVICE(const Spot& at) {
            factors(s, 0, at.index) = is_exact ? profiles(profile::density, stage.mesh.variables(at)) /
                                                     stage.moments(s, moment::density, at.index)
                                               : 1;
        });
    }
    if (neutraliser >= 0)
        for_each_point("gk.neutralise", stage.mesh, stage.mesh.all, [=] FLUMEN_DEVICE(const Spot& at) {
            const auto charge = [&](int s) {
                return stage.phase.kinds[s].charge * factors(s, 0, at.index) *
                       stage.moments(s, moment::density, at.index);
            };
            double others = 0;
            for (int s = 0; s < stage.phase.all_species; ++s) others += s != neutraliser ? charge(s) : 0;
            factors(neutraliser, 0, at.index) = -others / charge(neutraliser);
        });
    scale_rows(stage, stage.mesh.all, factors, f);
    exec::synchronize();
}

void Background::require_neutrality(const Stage& stage) const {
    if (!model_.solves_potential) return;
    const std::size_t size = stage.mesh.size();
    std::vector<double> density(size);
    std::vector<double> net(size);
    std::vector<double> gross(size);
    for (int s = 0; s < stage.phase.all_species; ++s) {
        exec::download(density.data(), stage.moments(s, moment::density), size * sizeof(double));
        for (std::size_t n = 0; n < size; ++n) {
            net[n] += model_.species[s].charge * density[n];
            gross[n] += std::abs(model_.species[s].charge * density[n]);
        }
    }
    mesh_.split().ranks().together([&] {
        for (int k = 0; k < stage.mesh.planes; ++k)
            for (const int point : mesh_.plane(k).active) {
                const int n = stage.mesh.spot(k, point).index;
                if (model_.boltzmann_temperature ? net[n] > 0 : std::abs(net[n]) <= 1e-9 * gross[n]) continue;
                model_.species.back().keys.refuse(
                    "density",
                    fmt::format("leaves the background with the charge {:.3g} at {}. {}", net[n], mesh_.describe(n),
                                model_.boltzmann_temperature
                                    ? "Boltzmann electrons need a positive one."
                                    : "Leave out one species' density, and it makes the plasma neutral."));
            }
    });
}

void Background::perturb(const Stage& stage, double* f) const {
    exec::Array<double> storage(static_cast<std::size_t>(stage.mesh.size()) * stage.phase.all_species);
    const PointValues factors{storage.data(), stage.mesh.size(), 1};
    const exec::FormulaView formulas = formulas_.view();
    for_each_point("gk.perturbation", stage.mesh, stage.mesh.active, [=] FLUMEN_DEVICE(const Spot& at) {
        for (int s = 0; s < stage.phase.all_species; ++s)
            factors(s, 0, at.index) = 1 + Profiles{formulas, s}(profile::perturbation, stage.mesh.variables(at));
    });
    scale_rows(stage, stage.mesh.active, factors, f);
    exec::synchronize();
}

}  // namespace flumen::gk
