#include "solvers/amr/diffusion/transport.hpp"

#include <algorithm>
#include <cmath>

#include "config/text.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {

std::vector<config::Key> Transport::keys() {
    using config::Type;
    const auto coefficient = [](const char* path, const char* help, const char* unit) {
        return config::Key{
            .path = path, .type = Type::field, .help = help, .unit = unit, .variables = local_variable_names()};
    };
    const auto at_wall = [](const char* path, const char* help, const char* unit) {
        return config::Key{
            .path = path, .type = Type::field, .help = help, .unit = unit, .variables = {"x", "y", "z", "t"}};
    };
    return {coefficient("diffusion.conductivity", "The heat flux is minus this times the gradient of pressure/density.",
                        "mass/(length time)"),
            coefficient("diffusion.viscosity", "The dynamic shear viscosity.", "mass/(length time)"),
            coefficient("diffusion.resistivity", "The magnetic diffusivity.", "length^2/time"),
            at_wall("boundary.temperature", "With conduction: the wall is held at this pressure/density.",
                    "length^2/time^2"),
            at_wall("boundary.heat_flux", "Or so much heat enters the domain through it. With neither, none does.",
                    "mass/time^3"),
            {.path = "boundary.no_slip",
             .type = Type::flag,
             .help = "reflecting, with viscosity: the gas sticks to the wall, which otherwise is free of stress.",
             .fallback = "false"}};
}

Transport::Transport(config::Case& settings, const GasModel& model, const GasHalos& halos) {
    const auto table = settings.table("diffusion");
    constexpr std::array names{"conductivity", "viscosity", "resistivity"};
    for (int which = 0; which < process::count; ++which) {
        processes_[which] = table.has(names[which]) && (which != process::resistivity || model.has_field());

        if (processes_[which]) coefficients_[which] = table.field(names[which]);
        if (!std::isfinite(constant(which)) || constant(which) < 0)
            table.refuse(names[which], "must be finite and not negative");
        places_[which] = table.place(names[which]);
        formulas_.add(coefficients_[which]);
    }
    is_nonlinear_ = coefficients_[process::conduction].variables_used() > fixed_local_variables + 1;

    const auto sides = read_boundary_names(settings.table("mesh"), model.dimensions);
    for (int face = 0; face < 2 * model.dimensions; ++face) {
        if (halos.at(face) == nullptr) continue;
        walls_[face].mirrors = halos.at(face)->fold() == Fold::mirror;
        walls_[face].keeps_field_normal = halos.at(face)->keeps_field_normal();
        for (const auto& entry : settings.entries("boundary"))
            if (config::lower_case(entry.text("name")) == sides[face / 2][face % 2]) read_wall(entry, walls_[face]);
    }
}

void Transport::read_wall(const config::Section& entry, DiffusionWall& wall) {
    if (processes_[process::viscosity] && wall.mirrors) wall.no_slip = entry.flag("no_slip");
    if (!processes_[process::conduction] || (!entry.has("temperature") && !entry.has("heat_flux"))) return;
    wall.heat = entry.has("temperature") ? DiffusionWall::Heat::temperature : DiffusionWall::Heat::flux;
    const char* key = entry.has("temperature") ? "temperature" : "heat_flux";
    const config::Formula formula = entry.field(key);
    if (entry.has("temperature") && formula.variables_used() == 0 && !(formula() > 0))
        entry.refuse(key, "must be above zero");
    if (entry.has("heat_flux") && !varies(process::conduction) && constant(process::conduction) == 0)
        entry.refuse("heat_flux", "needs a diffusion.conductivity above zero");

    wall.formula = formulas_.count();
    formulas_.add(formula);
}

bool Transport::has_wall(DiffusionWall::Heat heat) const {
    return std::ranges::count(walls_.items, heat, &DiffusionWall::heat) > 0;
}

}  // namespace flumen::amr
