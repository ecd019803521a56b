#include "analysis/units.hpp"

#include <fmt/format.h>

#include <cmath>

#include "config/text.hpp"

namespace flumen::analysis {

Units::Units(const Document& settings) {
    const std::string solver = config::lower_case(settings.text("solver"));
    if (solver == "amr") add_amr(settings);
    if (solver == "les") add_les(settings);
    if (solver == "gk") add_gk(settings);
    if (solver == "edge") {
        add_edge();
        if (!settings.has("slab")) axes_ = {"R", "Z", "phi"};
    }
    if (solver == "xmhd") {
        add_xmhd(settings);
        axes_ = config::lower_case(settings.text("mesh.geometry")) == "torus" ? Names{"R", "Z", "phi"}
                                                                              : Names{"x", "z", "phi"};
    }
    add(time(), "dt");
}

void Units::add(const std::string& unit, const std::string& names) {
    for (const auto& name : config::split(names, ' ')) units_[name] = unit;
}

std::string Units::of(const std::string& column, const std::string& table) const {
    const std::string name = column.substr(column.rfind('.') + 1);
    if (units_.contains(table + "/" + name)) return units_.at(table + "/" + name);
    if ((name != column || !table.empty()) && fields_.contains(name)) return fields_.at(name);
    return units_.contains(name) ? units_.at(name) : "";
}

void Units::add_amr(const Document& settings) {
    add("length", "length");
    add("time", "time");
    add("mass length^2/time", "angular_momentum");
    add("mass", "mass mass_added");
    add("mass length/time", "momentum_x momentum_y momentum_z");
    add("mass length^2/time^2", "energy kinetic_energy magnetic_energy potential_energy energy_added");
    for (int n = 0; n < settings.size("scalar"); ++n)
        add("mass", settings.text(fmt::format("scalar.{}.name", n)) + "_mass");
    add("mass", "ionised_mass");
    add("mass length^2/time^2", "binding_energy");
    for (int n = -1; n < settings.size("particles"); ++n) {
        const std::string family = n < 0 ? "dark_matter" : settings.text(fmt::format("particles.{}.name", n));
        add("mass", family + "_mass");
        add("mass length/time", fmt::format("{0}_momentum_x {0}_momentum_y {0}_momentum_z", family));
        add("mass length^2/time^2", family + "_kinetic_energy");
    }
    if (!settings.has("cosmology.omega_matter")) return;
    const std::map<std::string, std::string> comoving{{"length", "Mpc"},
                                                      {"time", "a"},
                                                      {"mass", "mean Mpc^3"},
                                                      {"mass length/time", "mean Mpc^3 H0 Mpc/a"},
                                                      {"mass length^2/time^2", "mean Mpc^3 (H0 Mpc/a)^2"}};
    for (auto& [name, unit] : units_)
        if (comoving.contains(unit)) unit = comoving.at(unit);
    add("mean", "density_min density_max");
}

void Units::add_les(const Document& settings) {
    const double length = settings.number("units.length").value_or(1);
    const double speed = settings.number("units.velocity").value_or(1);
    const double kelvin = settings.number("units.temperature").value_or(1);
    const auto scaled = [&](double size, const std::string& si, const std::string& names) {
        add(settings.has("units.length") ? fmt::format("{:.12g} {}", size, si) : si, names);
    };
    scaled(length, "m", "length z z_face");
    scaled(length / speed, "s", "time averaged_time");
    scaled(1 / length, "1/m", "kx");
    scaled(speed / length, "1/s", "divergence");
    scaled(speed, "m/s", "u v w mean_u mean_v velocity precursor_mean_u");
    scaled(speed * speed, "m2/s2",
           "solid_drag_x solid_drag_y solid_drag_z precursor_kinetic_energy precursor_wall_stress_x "
           "momentum_defect_x momentum_defect_y "
           "kinetic_energy wall_stress_x wall_stress_y top_stress_x top_stress_y pressure uu vv ww uv uw vw "
           "tau_xx tau_yy tau_zz tau_xy tau_xz tau_yz");
    scaled(speed * speed * length, "m3/s2", "spectra/uu spectra/vv spectra/ww");
    scaled(speed * length, "m2/s", "eddy_viscosity");
    scaled(kelvin, "K", "temperature mean_temperature");
    scaled(kelvin * kelvin, "K2", "tt");
    scaled(kelvin * kelvin * length, "K2 m", "spectra/tt");
    scaled(kelvin * speed, "K m/s", "wt heat_flux wall_heat_flux");
    add("N", "thrust");
    add("W", "power generator_power mean_power mean_power_standard_error");
    add("rad/s", "rotor_speed");
    add("m", "tip_flap tip_edge");
    add("degrees", "tip_twist");
    add("degrees", "pitch yaw wind_angle geostrophic_angle blades/attack");
    add("m", "blades/radius");
    add("m/s", "blades/speed");
    add("N/m", "blades/axial_force blades/tangential_force");
}

void Units::add_edge() {
    add("m", "length R Z arc distance lambda_q spreading");
    add("s", "time pseudo_step");
    add("m^2", "area");
    add("J", "energy");
    add("1/s", "ions core_particles puff source_particles wall_particles recycled pumped particle_storage imbalance");
    add("W",
        "power core_power source_power drift_work wall_power radiation ionisation_power neutral_power energy_storage");
    add("A", "wall/current");
    add("1/(m^2 s)", "ion_flux");
    add("W/m^2", "heat_load peak_heat_load parallel_heat_flux");
    add("m^-3", "separatrix_density");
    add("eV", "separatrix_ion_temperature separatrix_electron_temperature");
}

void Units::add_gk(const Document& settings) {
    const std::string kind = config::lower_case(settings.text("geometry.kind"));
    if (kind != "slab" && kind != "screw_pinch") axes_ = {"R", "Z", "phi"};
    add("L0", "length");
    add("L0/c0", "time");
    add("c0/L0", "growth_rate frequency");
    add("c0", "v_parallel");
    add("T0/B0", "mu");
    add("n0/c0^3", "f");
    add("T0/e", "potential mode_real mode_imaginary");
    add("n0 T0 L0^3",
        "energy electric_energy magnetic_energy energy_source energy_boundary energy_buffer energy_dissipation "
        "energy_defect energy_reactions");
    add("n0 L0^3", "neutrals_particles neutrals_source neutrals_reactions neutrals_boundary neutrals_defect");
    for (int n = 0; n < settings.size("species"); ++n) {
        const std::string species = settings.text(fmt::format("species.{}.name", n));
        add("n0", species + "_density");
        add("c0", species + "_velocity");
        add("T0", species + "_temperature");
        add("n0 L0^3",
            fmt::format("{0}_particles {0}_source {0}_reactions {0}_boundary {0}_buffer {0}_dissipation {0}_defect",
                        species));
        add("n0 m0 c0 L0^3", species + "_momentum");
        add("n0 T0 L0^3", fmt::format("{0}_parallel_energy {0}_perpendicular_energy", species));
    }
}

void Units::add_xmhd(const Document& settings) {
    add("L0",
        "length axis_x axis_z x_point_x x_point_z poincare/x poincare/z safety_factor/r resonances/r "
        "resonances/island_width");
    add("L0/vA", "time");
    add("vA/L0", "growth_rate frequency slowest_sought");
    add("n0 L0^3", "mass impurity_atoms");
    for (int n = 0; settings.has(fmt::format("pellet.{}.width", n)); ++n)
        add("n0 L0^3", fmt::format("pellet{}_atoms", n));
    add("B0", "resonances/resonant_field");
    add("degrees", "resonances/phase");
    add("B0^2 L0^2/mu0", "force wall_force_radial wall_force_x wall_force_y wall_force_z");
    add("B0^2 L0^2 vA/mu0", "radiated_power");
    add("B0 L0 vA", "loop_voltage");
    add("B0 L0^2/mu0", "current_moment_z");
    add("B0^2 L0^3/mu0", "kinetic_energy poloidal_energy toroidal_energy thermal_energy energy");
    const auto symmetry = static_cast<int>(settings.number("mesh.symmetry").value_or(1));
    for (int n = 1; 2 * n <= settings.number("mesh.planes").value_or(0); ++n)
        add(units_.at("energy"),
            fmt::format("kinetic_energy_n{0} poloidal_energy_n{0} toroidal_energy_n{0}", n * symmetry));
    add("B0 L0^2", "toroidal_flux");
    add("B0 L0/mu0", "current plasma_current wall_current halo_current radial_feedback vertical_feedback");
    if (settings.has("equilibrium.file")) add("A", "plasma_current radial_feedback vertical_feedback");
}

}  // namespace flumen::analysis
