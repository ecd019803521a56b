#include "solvers/amr/hydro/model.hpp"

#include <algorithm>

namespace flumen::amr {

std::vector<config::Key> GasModel::keys() {
    using config::Type;
    return {
        {.path = "hydro.enabled",
         .type = Type::flag,
         .help = "False leaves out the gas, for a run of particles alone.",
         .fallback = "true",
         .fixed = true},
        {.path = "hydro.hydrogen_fraction",
         .help = "With cosmology or radiation: its share of the mass; the rest is neutral helium. Default: 0.76 with "
                 "cosmology, else 1.",
         .range = {.least = 0, .most = 1, .open_below = true},
         .fixed = true},
        {.path = "hydro.gamma",
         .help = "Ratio of specific heats.",
         .fallback = "\"5/3\"",
         .range = {.least = 1, .open_below = true},
         .fixed = true},
        {.path = "hydro.dual_energy",
         .type = Type::flag,
         .help = "Also advect the entropy, and take the pressure from it in cold, fast flow. Default: only with "
                 "cosmology.",
         .fixed = true},
        {.path = "mhd.divergence",
         .type = Type::choice,
         .help = "How div B is kept down: constrained transport holds it at rounding, GLM cleans it by damped waves. "
                 "Default, if the initial state has a magnetic field: ct, or glm in a shell.",
         .choices = {"ct", "glm"},
         .fixed = true},
        {.path = "scalar.name",
         .type = Type::name,
         .help = "Name of a passive scalar, a mass fraction that the gas carries.",
         .required = true,
         .fixed = true},
        {.path = "scalar.initial",
         .type = Type::field,
         .help = "Its initial value.",
         .fallback = "0",
         .variables = initial_variable_names(),
         .fixed = true},
    };
}

GasModel::GasModel(config::Case& settings, const Geometry& geometry)
    : dimensions(geometry.dimensions),
      is_shell(geometry.is_shell),
      has_gas(settings.table("hydro").flag("enabled")),
      gas(has_gas ? settings.table("hydro").number("gamma") : 5.0 / 3),
      dual_energy(false),
      gravity(settings, geometry),
      has_radiation(has_gas && settings.table("radiation").has("light_speed")) {
    if (Expansion::is_asked_for(settings)) cosmology.emplace(settings);
    if (!has_gas) return;
    const auto hydro = settings.table("hydro");
    hydro.set_default("dual_energy", cosmology ? "true" : "false");
    dual_energy = hydro.flag("dual_energy");
    if (cosmology || has_radiation) {
        hydro.set_default("hydrogen_fraction", cosmology ? "0.76" : "1");
        hydrogen_fraction = hydro.number("hydrogen_fraction");
    }
    const auto mhd = settings.table("mhd");
    const auto initial = settings.table("initial");
    if (initial.has("magnetic_field") || initial.has("vector_potential"))
        mhd.set_default("divergence", is_shell ? "\"glm\"" : "\"ct\"");
    if (mhd.has("divergence")) magnetism = mhd.text("divergence") == "ct" ? Magnetism::faces : Magnetism::cleaned;
    for (const auto& entry : settings.entries("scalar")) {
        const auto name = entry.text("name");
        if (has_name(name) || (has_radiation && name == "ionised"))
            entry.refuse("name", fmt::format("\"{}\" is already the name of a field", name));
        scalars.push_back(name);
    }
    const char* lacking = "is not available in a spherical shell";
    if (is_shell && magnetism == Magnetism::faces) mhd.refuse("divergence", "must be glm in a spherical shell");
    if (is_shell && initial.has("vector_potential")) initial.refuse("vector_potential", lacking);
    if (is_shell && dual_energy) settings.table("hydro").refuse("dual_energy", lacking);
    if (is_shell && !scalars.empty())
        settings.entries("scalar").front().refuse("name", fmt::format("names a scalar, which {}", lacking));
    if (is_shell && has_radiation) settings.table("radiation").refuse("light_speed", lacking);
    if (has_radiation) scalars.emplace_back("ionised");
}

std::vector<std::pair<config::Section, std::string>> GasModel::initial_scalars(config::Case& settings) const {
    std::vector<std::pair<config::Section, std::string>> all;
    for (const auto& entry : settings.entries("scalar")) all.emplace_back(entry, "initial");
    if (has_radiation) all.emplace_back(settings.table("initial"), "ionised");
    return all;
}

bool GasModel::has_name(const std::string& name) const {
    const auto is_in = [&](const auto& fields) {
        return std::ranges::count(fields, name, &exec::FieldInfo::name) != 0;
    };
    return name == "entropy" || is_in(conserved_fields()) || is_in(shown_fields());
}

std::vector<exec::FieldInfo> flow_field_list(Magnetism magnetism, int dimensions) {
    std::vector<exec::FieldInfo> fields{{"density", "mass/length^3"}};
    for (const char axis : {'x', 'y', 'z'})
        fields.push_back({fmt::format("momentum_{}", axis), "mass/(length^2 time)"});
    fields.push_back({"energy", "mass/(length time^2)"});
    const char* held = magnetism == Magnetism::faces ? "lower_face" : "magnetic";
    for (int axis = 0; axis < 3 && magnetism != Magnetism::none; ++axis)
        fields.push_back({fmt::format("{}_{}", held, "xyz"[axis]), magnetic_unit});
    for (int axis = 0; axis < dimensions && magnetism == Magnetism::faces; ++axis)
        fields.push_back({fmt::format("upper_face_{}", "xyz"[axis]), magnetic_unit});
    if (magnetism == Magnetism::cleaned) fields.push_back({"cleaning_potential", magnetic_unit});
    return fields;
}

std::vector<exec::FieldInfo> GasModel::conserved_fields() const {
    if (!has_gas) return {};
    auto fields = flow_field_list(magnetism, dimensions);
    if (dual_energy) fields.push_back({"entropy", "pressure/density^(gamma-1)"});
    for (const auto& name : scalars) fields.push_back({name, "mass/length^3"});
    return fields;
}

std::vector<exec::FieldInfo> GasModel::shown_fields() const {
    if (!has_gas) return own_fields;
    std::vector<exec::FieldInfo> fields{{"density", cosmology ? "mean" : "mass/length^3"}};
    for (const char axis : {'x', 'y', 'z'})
        fields.push_back({fmt::format("velocity_{}", axis), cosmology ? "H0 Mpc/a" : "length/time"});
    fields.push_back({"pressure", cosmology ? "mean (H0 Mpc/a)^2" : "mass/(length time^2)"});
    for (int axis = 0; axis < 3 && has_field(); ++axis)
        fields.push_back({fmt::format("magnetic_{}", "xyz"[axis]), cosmology ? "mean^0.5 H0 Mpc/a" : magnetic_unit});
    for (const auto& name : scalars) fields.push_back({name, "1"});
    fields.insert(fields.end(), own_fields.begin(), own_fields.end());
    return fields;
}

std::vector<config::Formula> GasModel::read_vector(const config::Section& section, const std::string& key,
                                                   const config::Formula& along_z) const {
    auto parts = section.fields(key);
    if (parts.size() == 2 && dimensions == 2) parts.push_back(along_z);
    if (parts.size() != 3) section.refuse(key, fmt::format("needs one entry for each of {} axes", dimensions));
    return parts;
}

std::vector<std::string> initial_variable_names() {
    return {"x", "y", "z", "finest_cell_size", "background_density", "background_pressure"};
}

std::vector<std::string> local_variable_names() {
    return {"x",          "y",          "z",        "cell_size",   "t",          "density",    "velocity_x",
            "velocity_y", "velocity_z", "pressure", "temperature", "magnetic_x", "magnetic_y", "magnetic_z"};
}

}  // namespace flumen::amr
