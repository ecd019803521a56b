// The equilibrium is known by the group that describes it. Lengths and fields stay in GENE-X's units.
#include <algorithm>
#include <numbers>

#include "config/error.hpp"
#include "config/text.hpp"
#include "solvers/gk/import/conversion.hpp"

namespace flumen::gk {
namespace {

/// For keys whose defaults are set in another library than GENE-X.
double given(config::Namelist& group, const std::string& key) {
    if (!group.has(key)) group.refuse(key, "is missing: write out the value that the run used");
    return group.number(key);
}

/// A straight cylinder with a unit axial field. (R, phi, Z) is right-handed there too, so z is -phi.
void convert_cylinder(Conversion& to, config::Namelist& keys, config::Namelist& mesh) {
    const double inner = given(keys, "rhomin");
    const double outer = given(keys, "rhomax");
    const double q = given(keys, "q_ref");
    if (keys.number("shear") != 0) keys.refuse("shear", "cannot be imported in a cylinder; only a constant q can");
    if (keys.number("dtheta_limiter") != 0) keys.refuse("dtheta_limiter", "makes a limiter, which gk's cylinder lacks");
    to.leave_out(keys, {"qtype", "rhoq_ref", "rho_limiter", "theta_limiter"});
    const double spacing = mesh.number("spacing_rz", 0.05);
    const double cells = 2 * std::ceil(outer / spacing) + 1;
    const double half = cells * spacing / 2;
    to.table("[geometry]");
    to.set_text("kind", "slab", keys.place("rhomax"));
    to.set("lower", fmt::format("[{0:.12g}, {0:.12g}, 0]", -half), keys.place("rhomax"));
    to.set("upper", fmt::format("[{0:.12g}, {0:.12g}, \"2 * pi\"]", half), keys.place("rhomax"));
    to.set("periodic", "[]", keys.place("rhomax"));
    to.set("field_vector", fmt::format(R"(["-y / {0}", "x / {0}", -1])", q), keys.place("q_ref"));
    to.set_text("psi", fmt::format("(sqrt(x^2 + y^2) - {0}) / ({1} - {0})", inner, outer), keys.place("rhomin"));
    to.table("[mesh]");
    to.set("cells", fmt::format("[{0}, {0}]", cells), mesh.place("spacing_rz"));
    to.rho = "r";
    to.phi = "(-z)";
}

/// B_phi = 1 / R, and the poloidal field is r / (q R), turning from R to Z.
void convert_circles(Conversion& to, config::Namelist& keys, config::Namelist& mesh) {
    const double minor = given(keys, "minor_r");
    to.leave_out(keys, {"l_ref", "b_ref"});
    for (const char* key : {"l_ref", "b_ref"})
        if (keys.number(key, 1) != 1)
            keys.refuse(key, "must be 1: the torus is imported with R = 1 and B = 1 on its axis");
    to.table("[geometry]");
    to.set_text("kind", "circular", keys.place("minor_r"));
    to.set("radii", fmt::format("[{:.12g}, {:.12g}]", minor * given(keys, "rhomin"), minor * given(keys, "rhomax")),
           keys.place("rhomax"));
    to.set_text(
        "q", fmt::format("-({} + {} * (r / {})^2) / sqrt(1 - r^2)", given(keys, "q_ref"), given(keys, "shear"), minor),
        keys.place("q_ref"));
    to.table("[mesh]");
    to.set("spacing", mesh.number("spacing_rz", 0.05), mesh.place("spacing_rz"));
    to.rho = fmt::format("(r / {})", minor);
}

void convert_tokamak(Conversion& to, config::Namelist& keys, config::Namelist& mesh) {
    std::vector<io::fs::path> found;
    for (const auto& entry : io::fs::directory_iterator(io::fs::absolute(to.file).parent_path()))
        if (config::lower_case(entry.path().extension().string()).ends_with("eqdsk")) found.push_back(entry.path());
    if (found.size() != 1)
        throw InputError(
            "{}: &{} names an equilibrium in NetCDF, which gk does not read. Put the G-EQDSK file that it was made "
            "from "
            "beside this one, as the only *.eqdsk or *.geqdsk there; there are {}",
            to.file.string(), keys.name(), found.size());
    to.leave_out(keys, {"path_to_netcdf"});
    to.table("[equilibrium]");
    to.set_text("file", to.add_file("equilibrium.geqdsk", config::read_text(found.front())), found.front().string());
    to.table("[mesh]");
    to.set("spacing", mesh.number("spacing_rz", 0.05), mesh.place("spacing_rz"));
    for (const auto& [key, own] : {std::pair{"rhomin", "core"}, {"rhomax", "outer"}})
        if (keys.has(key)) to.set(own, fmt::format("{:.12g}", std::pow(keys.number(key), 2)), keys.place(key));
    to.note(
        fmt::format("The equilibrium and the wall are those of {}. Check mesh.core, mesh.outer, mesh.private and the "
                    "direction of the field against the NetCDF file.",
                    found.front().filename().string()));
    to.rho = "(inside ? rho : 1)";
}

}  // namespace

void convert_geometry(Conversion& to) {
    auto& mesh = to.group("params_mesh");
    auto names = to.group_names();
    std::erase_if(names, [](const std::string& name) {
        return !(name.starts_with("equi_") || name.starts_with("params_equi_")) || name.ends_with("_coef");
    });
    if (names.size() != 1)
        throw InputError("{}: needs one group for the equilibrium, such as &equi_circular_params, and has {}",
                         to.file.string(), names.size());
    auto& keys = to.group(names.front());
    const auto is = [&](const char* kind) { return keys.name().find(kind) != std::string::npos; };
    if (is("circular"))
        convert_cylinder(to, keys, mesh);
    else if (is("salpha"))
        convert_circles(to, keys, mesh);
    else if (is("numerical"))
        convert_tokamak(to, keys, mesh);
    else
        throw InputError(
            "{}: &{} cannot be imported; a circular, salpha or numerical equilibrium can. For others, start "
            "from `flumen new gk/alfven_wave` or `gk/stellarator`",
            to.file.string(), keys.name());
    to.note(fmt::format("The geometry is that of &{}; equilibrium_type is not read.", keys.name()));
    to.set("planes", mesh.integer("n_points_phi", 16), mesh.place("n_points_phi"));
    for (const char* key : {"only_first_field_period", "extend_beyond_wall"})
        if (mesh.logical(key)) mesh.refuse(key, "cannot be imported");
    if (mesh.logical("use_bsg"))
        to.note("use_bsg: set mesh.blocks to the borders in rho. Until then, each species has one velocity grid.");
    to.leave_out(mesh, {"equilibrium_type", "n_levels", "reorder_size", "quad_type_vp"});
}

}  // namespace flumen::gk
