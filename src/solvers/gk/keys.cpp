#include "config/key_makers.hpp"
#include "solvers/gk/model.hpp"

namespace flumen::gk {

std::vector<config::Key> Model::keys() {
    using config::Key;
    using config::positive;
    using config::Shape;
    using config::Type;
    using namespace config::make;
    const auto formula = [](const char* path, const char* help, const char* fallback, const char* unit,
                            const std::vector<std::string>& variables = place_variables()) {
        return Key{.path = path,
                   .type = Type::field,
                   .help = help,
                   .fallback = fallback,
                   .unit = unit,
                   .variables = variables};
    };
    const auto choice = [](const char* path, const char* help, const char* fallback,
                           const std::vector<std::string>& choices) {
        return Key{.path = path, .type = Type::choice, .help = help, .fallback = fallback, .choices = choices};
    };
    std::vector<Key> all{
        number("units.density", "n0.", "1e19", "m^-3", positive),
        number("units.temperature", "T0.", "100", "eV", positive),
        number("units.field", "B0.", "1", "T", positive),
        number("units.length", "L0.", "1", "m", positive),
        number("units.mass", "m0.", "2.014", "u", positive),
        {.path = "velocity.points",
         .type = Type::integer,
         .help = "In v and in mu, for each species.",
         .fallback = "[40, 16]",
         .shape = Shape::list,
         .range = {1, 1024}},
        {.path = "velocity.moments",
         .type = Type::integer,
         .help = "Hermite's in v and Laguerre's in mu, in place of the grid.",
         .shape = Shape::list,
         .range = {1, 512}},
        choice("velocity.mu", "Even in the root of mu, even in mu, or Gauss-Laguerre.", "\"sqrt\"",
               {"sqrt", "uniform", "laguerre"}),
        {.path = "species.name",
         .type = Type::name,
         .help = "Starts the names of its fields and columns.",
         .fallback = "\"ions\""},
        number("species.mass", "Of a particle.", "1", "m0", positive),
        number("species.charge", "Negative for electrons.", "1", "e", {}),
        formula("species.density",
                "Of the background, which the boundary keeps. One species may leave it out, and then makes the plasma "
                "neutral.",
                "", "n0"),
        formula("species.temperature", "Likewise. It also sizes the velocity grid.", "1", "T0"),
        formula("species.perpendicular_temperature", "For a bi-Maxwellian. Default: the temperature.", "", "T0"),
        formula("species.velocity", "The background's flow along b.", "0", "c0"),
        flag("species.canonical", "Takes psi and rho in the density and the temperature from the canonical momentum.",
             "false"),
        formula("species.distribution", "The background f itself, in place of a Maxwellian.", "", "n0 / c0^3",
                place_variables({"v", "mu"})),
        formula("species.perturbation", "The start is the background times one plus this: a mode, a blob or noise.",
                "0", ""),
        number("species.v_max", "The grid spans -v_max to v_max. Default: |velocity| + 3.5 sqrt(2T/m), at its largest.",
               "", "c0", positive),
        number("species.mu_max", "Default: 12 T/B, at its largest.", "", "T0/B0", positive),
        number(
            "species.reference_temperature",
            "tau, the scale of velocity.moments, which diverge where T > 2 tau. Default: midway between the extremes "
            "of T, and at least 2/3 of the largest.",
            "", "T0", positive),
        formula("neutrals.density", "Adds a fluid of hydrogen atoms, which starts with this density.", "", "n0"),
        {.path = "neutrals.species", .type = Type::name, .help = "Their ions. Default: the first of the charge 1."},
        choice("neutrals.boundary", "Points beyond the boundary hold the first density, or no atom crosses it.",
               "\"fixed\"", {"fixed", "reflecting"}),
        number("model.delta", "rho0/L0. Default: from the units.", "", "", positive),
        number("model.beta", "2 mu0 n0 T0/B0^2. Default: from the units.", "", "", positive),
        flag("model.potential", "Solves quasineutrality.", "true"),
        formula("model.boltzmann_temperature", "Adds Boltzmann electrons at this temperature.", "", "T0"),
        flag("model.a_parallel", "Solves the laws of Ampère and Ohm. Default: with a potential and kinetic electrons.",
             ""),
        flag("model.flutter", "That A bends the field lines.", "true"),
        flag("model.b_parallel", "The field's size answers the perpendicular pressure.", "false"),
        flag("model.nonlinear_polarisation", "The polarisation has the present density, and H the ExB energy.",
             "false"),
        flag("model.steady_background",
             "Adds the source that keeps the background as it is, for linear studies. It takes a fifth array.",
             "false"),
        formula("applied.potential", "A static potential, where none is solved for.", "", "T0/e"),
        formula("applied.a_parallel", "A static A, likewise.", "", "rho0 B0"),
        choice("boundary.distribution",
               "Points beyond the boundary hold the background, or copy the nearest point within.", "\"fixed\"",
               {"fixed", "zero_gradient"}),
    };
    for (Key& key : all) key.fixed = true;
    const std::vector<Key> free{
        number("applied.electric_field", "Uniform and along b, as from a loop voltage.", "0", "T0/(e L0)", {}),
        choice("collisions.operator", "Between all pairs of kinetic species; lorentz only scatters electrons on ions.",
               "\"lbd\"", {"none", "bgk", "lbd", "lorentz", "landau"}),
        number("collisions.coulomb_logarithm", "In place of the formulas.", "", "", positive),
        choice("collisions.split",
               "Whether lbd, lorentz or landau takes stabilised half steps of its own. auto: when that is cheaper.",
               "\"auto\"", {"auto", "never", "always"}),
        {.path = "source.name", .type = Type::name, .help = "For --set."},
        {.path = "source.kind",
         .type = Type::choice,
         .help = "The one moment that it adds.",
         .choices = {"particles", "momentum", "heat"},
         .required = true},
        {.path = "source.species",
         .type = Type::name,
         .help = "Each of these gets the whole rate. Default: all.",
         .shape = Shape::list},
        formula("source.shape", "Where it acts; its size does not matter.", "1", ""),
        formula("source.rate", "For the whole torus or period: particles, parallel momentum or energy in unit time.",
                "", "", {"t"}),
        formula("source.factor", "Multiplies it at each point and stage. n, u and T are those of its first species.",
                "", "", place_variables({"t", "n", "u", "T"})),
        flag("source.si", "The rate is in 1/s, N or W.", "false"),
        formula("neutrals.temperature", "Default: their ions' present one.", "", "T0"),
        number("neutrals.diffusivity", "In place of that from charge exchange and ionisation.", "", "L0 c0", positive),
        formula("neutrals.puff", "Atoms in unit time, for the whole torus or period.", "", "", {"t"}),
        formula("neutrals.puff_shape", "Where they appear; its size does not matter.", "1", ""),
        flag("neutrals.si", "The puff is in 1/s.", "false"),
        number("dissipation.plane", "Fourth differences in the plane: the shortest wave's damping rate.", "0.05",
               "delta/dx^2", not_negative),
        number("dissipation.waves",
               "A factor on what is added to that where cells are many gyroradii wide, to keep the maps stable.", "1",
               "", not_negative),
        number("dissipation.parallel", "Along the field. At 1, the derivative is third-order upwind.", "0.5", "",
               not_negative),
        number("dissipation.velocity",
               "In v: the damping rate of the shortest wave or the highest moment, in thermal speeds by the distance "
               "between planes.",
               "0.01", "", not_negative),
        {.path = "boundary.buffer_cells",
         .type = Type::integer,
         .help = "The width of the layer with diffusion at each boundary.",
         .fallback = "3",
         .range = {0, 1000}},
        number("boundary.buffer_diffusion", "The shortest wave's damping rate next to the boundary.", "0.5",
               "delta/dx^2", not_negative),
        number("solves.tolerance", "Of the field solves, relative, in the energy norm.", "1e-8", "", {1e-15, 1e-2}),
        {.path = "solves.most_iterations",
         .type = Type::integer,
         .help = "A solve that needs more stops the run.",
         .fallback = "100",
         .range = {1, 1e5}},
        number("time.cfl", "The step, over the estimate of the longest stable one.", "0.9", "",
               {.least = 0, .most = 1, .open_below = true}),
    };
    all.insert(all.end(), free.begin(), free.end());
    return all;
}

}  // namespace flumen::gk
