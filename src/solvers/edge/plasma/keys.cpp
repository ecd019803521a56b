#include "config/key_makers.hpp"
#include "solvers/edge/plasma/model.hpp"

namespace flumen::edge {

std::vector<config::Key> Model::keys() {
    using config::Key;
    using config::positive;
    using config::Type;
    using namespace config::make;
    const auto formula = [](const std::vector<std::string>& variables) {
        return [=](const char* path, const char* help, const char* fallback, const char* unit) {
            return Key{.path = path,
                       .type = Type::field,
                       .help = help,
                       .fallback = fallback,
                       .unit = unit,
                       .variables = variables};
        };
    };
    const auto map = formula(variable_names(place_variables - 2));
    const auto timed = formula({"t"});
    const auto source = formula(variable_names(std::size(Variables{}.items)));
    const auto method = [](const char* path, const char* help, const char* fallback = "") {
        return Key{.path = path,
                   .type = Type::choice,
                   .help = help,
                   .fallback = fallback,
                   .choices = linalg::SystemSolver::methods()};
    };
    const auto fixed = [](Key key) {
        key.fixed = true;
        return key;
    };
    return {
        fixed(number("species.mass", "Of the ion, which has charge 1.", "2.014", "u", positive)),
        flag("model.drifts", "The ExB and magnetic drifts.", "false"),
        fixed(flag("model.currents", "Solves the current balance for the potential. Default: as model.drifts.", "")),
        flag("model.electron_inertia", "In Ohm's law.", "true"),
        flag("model.polarisation_drift",
             "Lets the polarisation current move ions, which shortens the steps on fine meshes. Default: true, but for "
             "a tokamak in 2D.",
             ""),
        flag("model.stretching", "The term div(w . grad v) of the current balance, where div w is the vorticity.",
             "true"),
        {.path = "model.advection",
         .type = Type::choice,
         .help = "The reconstruction at faces. The second needs time.order = 3.",
         .fallback = "\"weno3\"",
         .choices = {"weno3", "weno5"}},
        number("model.boussinesq_density", "Takes the place of the density in the vorticity.", "", "m^-3", positive),
        number("model.filter", "The width over which the potential is smoothed for the ExB drift.", "0", "cells",
               not_negative),
        {.path = "model.frozen",
         .type = Type::choice,
         .help = "Fields that keep their values. The balances list what that takes.",
         .fallback = "[]",
         .shape = config::Shape::list,
         .choices = {"density", "velocity", "ion_temperature", "electron_temperature"}},
        number("collisions.coulomb_logarithm", "In place of the formulas.", "", "", positive),
        number("collisions.electron_conductivity", "This times Te^2.5 replaces the parallel conductivity.", "",
               "W/(m eV^3.5)", positive),
        number("collisions.ion_conductivity", "Likewise for the ions.", "", "W/(m eV^3.5)", positive),
        number("collisions.viscosity", "A factor on the parallel viscosity.", "1", "", not_negative),
        number("collisions.heat_exchange", "A factor on the exchange between electrons and ions.", "1", "",
               not_negative),
        number("collisions.flux_limit", "The conducted flux stays below this times n T sqrt(T/m). Zero is no limit.",
               "0.2", "", not_negative),
        map("transport.particles", "D, across the field.", "0.3", "m^2/s"),
        map("transport.momentum", "The viscosity across the field.", "0.3", "m^2/s"),
        map("transport.electron_heat", "The electrons' chi.", "1", "m^2/s"),
        map("transport.ion_heat", "The ions' chi.", "1", "m^2/s"),
        map("transport.vorticity", "The diffusivity of the vorticity.", "1", "m^2/s"),
        map("transport.pinch", "A flow across the surfaces, towards rising psi.", "0", "m/s"),
        timed("core.power", "What enters through the core boundary.", "0", "W"),
        timed("core.ion_share", "The ions' part of it.", "0.5", ""),
        timed("core.particles", "Ions that enter there. Their energy is part of core.power.", "0", "1/s"),
        timed("core.density", "A fixed value, in place of core.particles.", "", "m^-3"),
        timed("core.electron_temperature", "A fixed value. All of core.power then goes to the ions.", "", "eV"),
        timed("core.ion_temperature", "Likewise.", "", "eV"),
        map("wall.recycling", "The part of the ions that comes back as atoms.", "0.99", ""),
        map("wall.reflection", "The part of those atoms that is fast. The rest have neutrals.energy.", "0", ""),
        map("wall.reflected_energy", "The part of its ion's energy that a fast atom keeps.", "0.5", ""),
        number("wall.electron_transmission",
               "Each electron takes this times Te into a sheath. Default: 2 Te and the sheath's drop.", "", "",
               positive),
        number("wall.ion_transmission", "Each ion takes this times Ti, and its kinetic energy besides.", "2.5", "",
               positive),
        map("wall.albedo", "The part of the atoms that comes back. Below 1 is a pump.", "1", ""),
        number("wall.decay_length", "Of the profiles, at faces that the field runs along.", "0.02", "m", positive),
        fixed({.path = "segment.name", .type = Type::name, .help = "Starts the names of its columns in series.csv."}),
        map("segment.where", "Above zero on its part of the wall.", "", ""),
        {.path = "neutrals.model",
         .type = Type::choice,
         .help = "Default: fluid in a tokamak, and none in a slab.",
         .choices = {"none", "fluid"},
         .fixed = true},
        number("neutrals.diffusivity", "A constant one, in place of that of charge exchange.", "", "m^2/s", positive),
        number("neutrals.energy", "Of an atom that leaves the wall or a puff.", "3.5", "eV", not_negative),
        {.path = "puff.name", .type = Type::name, .help = "A name for --set to reach this entry by."},
        {.path = "puff.at",
         .help = "R and Z. The gas enters the nearest cell, in all planes. Default: the outer midplane.",
         .unit = "m",
         .shape = config::Shape::list},
        timed("puff.rate", "Atoms a second.", "", "1/s"),
        number("puff.hold_density",
               "Multiplies the rate by 1 + gain (1 - n / this), or by 0 if that is less; n is just outside the "
               "separatrix on the outer midplane.",
               "", "m^-3", positive),
        number("puff.gain", "Of that feedback.", "10", "", positive),
        source("source.particles", "Ions and electrons, with no momentum or energy.", "0", "1/(m^3 s)"),
        source("source.force", "On the ions, along the field. Its work is added too.", "0", "N/m^3"),
        source("source.ion_heating", "Power to the ions.", "0", "W/m^3"),
        source("source.electron_heating", "Power to the electrons.", "0", "W/m^3"),
        source("source.current", "Charge that an electrode brings, and the plasma's currents take away.", "0", "A/m^3"),
        method("solvers.method", "For each implicit system that names none. The last two are PETSc's.", "\"native\""),
        method("solvers.viscosity", "For the parallel viscosity."),
        method("solvers.conduction", "For both parallel conductions."),
        method("solvers.potential", "For the current balance."),
        method("solvers.neutrals", "For the fluid neutrals."),
        method("solvers.filter", "For the potential's filter."),
        number("solvers.tolerance", "The error of a solve over its solution, in the norm of its matrix.", "1e-8", "",
               {1e-15, 1e-3}),
        {.path = "solvers.iterations",
         .type = Type::integer,
         .help = "A solve that needs more has failed.",
         .fallback = "500",
         .range = {1, 1e6}},
        {.path = "solvers.petsc_options",
         .type = Type::text,
         .help = "As on PETSc's command line.",
         .fallback = "\"\""},
        {.path = "time.order",
         .type = Type::integer,
         .help = "Of the backward differences. Default: 2, or 3 with WENO5.",
         .range = {2, 3}},
        number("time.cfl", "The Courant number, summed over the directions. Default: 0.4, or 0.3 with WENO5.", "", "",
               {.least = 0, .most = 1, .open_below = true}),
        number("time.change",
               "Steps aim to change no density or temperature by more than this part. One that does by five times that "
               "is retried.",
               "0.05", "", {.least = 0, .most = 1, .open_below = true}),
        number("time.collapse",
               "The run stops when steps below this part of the longest outnumber the others by 1000. Zero never stops "
               "it.",
               "0.01", "", {.least = 0, .most = 0.5}),
    };
}

}  // namespace flumen::edge
