#include "solvers/amr/hydro/model.hpp"

#include <algorithm>

namespace flumen::amr {

std::vector<config::Key> GasModel::keys() {
    using config::Type;
    return {
        {.path = "hydro.gamma",
         .help = "Ratio of specific heats.",
         .fallback = "\"5/3\"",
         .range = {.least = 1, .open_below = true},
         .fixed = true},
        {.path = "hydro.dual_energy",
         .type = Type::flag,
         .help = "Also advect the entropy, and take the pressure from it in cold, fast flow.",
         .fallback = "false",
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
      gas(settings.table("hydro").number("gamma")),
      dual_energy(settings.table("hydro").flag("dual_energy")),
      gravity(settings, geometry) {
    const auto mhd = settings.table("mhd");
    const auto initial = settings.table("initial");
    if (initial.has("magnetic_field") || initial.has("vector_potential"))
        mhd.set_default("divergence", is_shell ? "\"glm\"" : "\"ct\"");
    if (mhd.has("divergence")) magnetism = mhd.text("divergence") == "ct" ? Magnetism::faces : Magnetism::cleaned;
    for (const auto& entry : settings.entries("scalar")) {
        const auto name = entry.text("name");
        if (has_name(name)) entry.refuse("name", fmt::format("\"{}\" is already the name of a field", name));
        scalars.push_back(name);
    }
    const char* lacking = "is not available in a spherical shell";
    if (is_shell && magnetism == Magnetism::faces) mhd.refuse("divergence", "must be glm in a spherical shell");
    if (is_shell && initial.has("vector_potential")) initial.refuse("vector_potential", lacking);
    if (is_shell && dual_energy) settings.table("hydro").refuse("dual_energy", lacking);
    if (is_shell && !scalars.empty())
        settings.entries("scalar").front().refuse("name", fmt::format("names a scalar, which {}", lacking));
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
    auto fields = flow_field_list(magnetism, dimensions);
    if (dual_energy) fields.push_back({"entropy", "pressure/density^(gamma-1)"});
    for (const auto& name : scalars) fields.push_back({name, "mass/length^3"});
    return fields;
}

std::vector<exec::FieldInfo> GasModel::shown_fields() const {
    std::vector<exec::FieldInfo> fields{{"density", "mass/length^3"}};
    for (const char axis : {'x', 'y', 'z'}) fields.push_back({fmt::format("velocity_{}", axis), "length/time"});
    fields.push_back({"pressure", "mass/(length time^2)"});
    for (int axis = 0; axis < 3 && has_field(); ++axis)
        fields.push_back({fmt::format("magnetic_{}", "xyz"[axis]), magnetic_unit});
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
