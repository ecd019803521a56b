#include "solvers/xmhd/equilibrium/equilibrium.hpp"

#include <algorithm>

#include "solvers/xmhd/physics/units.hpp"

namespace flumen::xmhd {
namespace {

const std::array<std::string, 2> feedback_names{"radial_feedback", "vertical_feedback"};

bool comes_from_flux(const std::string& key) { return key == "psi" || key == "toroidal_field" || key == "pressure"; }

/// Refuses a stream function whose flow crosses the wall, or that jumps where a periodic mesh closes.
void require_closed_flow(const config::Section& table, const config::Formula& formula, const Mesh& mesh,
                         const std::optional<FluxProblem>& flux) {
    const auto stream = [&](Xz at, double level) { return formula(std::array{at.x, at.z, level}.data()); };
    const double edge = flux ? flux->edge_level : 1;
    const double beyond = flux && !flux->fills_the_mesh ? 1.1 * edge : edge;  // psi_n varies along such a wall
    double fastest = 0;
    double worst = 0;
    Xz place;
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        const auto corners = mesh.corners(triangle);
        for (int side = 0; side < 3 && mesh.in_plasma(triangle); ++side) {
            const Xz from = corners[side];
            const Xz to = corners[(side + 1) % 3];
            const double length = (to - from).length();
            const double here = stream(from, edge);
            fastest = std::max(fastest, std::abs(stream(to, edge / 2) - here) / length);
            double leak = std::abs(stream(mesh.vertices()[mesh.triangles()[triangle][side]].at, edge) - here);
            if (mesh.is_wall(triangle, side)) leak += std::abs(stream(to, beyond) - here);
            if (leak / length > worst) {
                worst = leak / length;
                place = from;
            }
        }
    }
    if (worst > 1e-3 * fastest)
        table.refuse(
            "stream_function",
            "must be constant along each wall and periodic where the mesh is, but is not at " + to_string(place));
}

}  // namespace

std::vector<config::Key> Equilibrium::keys() {
    using config::Type;
    std::vector<config::Key> all{
        {.path = "equilibrium.file",
         .type = Type::file,
         .help =
             "A G-EQDSK file, whose profiles and current are solved anew on the mesh. The units are then 1 m and 1 T."},
        {.path = "equilibrium.pressure_scale",
         .help = "Multiplies the file's pressure. Both of its profiles are then scaled alike, to keep its current.",
         .fallback = "1",
         .range = {.least = 0}},
        {.path = "equilibrium.field_scale",
         .help = "Multiplies the file's F at the edge, and keeps F F'. -1 reverses the toroidal field.",
         .fallback = "1"},
        {.path = "equilibrium.reverse_current",
         .type = Type::flag,
         .help = "Reverses the file's current.",
         .fallback = "false"},
        {.path = "equilibrium.density_unit",
         .help =
             "With a file, an impurity or an ablating pellet, the number of ions that a density of 1 stands for. It "
             "sets the units of time and temperature.",
         .fallback = "1e20",
         .unit = "m^-3",
         .range = config::positive},
        {.path = "equilibrium.ion_mass",
         .help = "Likewise.",
         .fallback = "2",
         .unit = "proton masses",
         .range = config::positive},
        {.path = "equilibrium.p_prime",
         .type = Type::field,
         .help = "Or dp/dpsi, for the Grad-Shafranov equation with psi = 0 on the wall unless there are coils.",
         .fallback = "0",
         .variables = {"psi_n"}},
        {.path = "equilibrium.ff_prime",
         .type = Type::field,
         .help = "F dF/dpsi for it.",
         .fallback = "0",
         .variables = {"psi_n"}},
        {.path = "equilibrium.edge_pressure",
         .help = "p on its last closed surface. Default: 0, or that of the file.",
         .range = {.least = 0}},
        {.path = "equilibrium.outer_pressure",
         .type = Type::field,
         .help = "Or p on the open surfaces, from psi_n = 1 up. Its slope drives a current there.",
         .variables = {"psi_n"}},
        {.path = "equilibrium.centrifugal",
         .type = Type::flag,
         .help = "Whether the rotation enters its force balance. The density and the pressure are then those at the "
                 "radius of the axis.",
         .fallback = "false"},
        {.path = "equilibrium.axis",
         .help = "With coils, the [x, z] at which their feedback holds the axis. Default: that of the file.",
         .unit = "L0",
         .shape = config::Shape::list},
        {.path = "equilibrium.edge_field", .help = "F there.", .fallback = "1"},
        {.path = "equilibrium.current", .help = "If given, both slopes are scaled to carry this toroidal current."},
        {.path = "equilibrium.uniform_field",
         .help = "A field along x and z that is added in a periodic slab, where psi cannot hold it.",
         .fallback = "[0, 0]",
         .shape = config::Shape::list},
    };
    for (const auto& [key, unknown, meaning] : named_unknowns) {
        const std::string name = key;
        if (name == "flow_potential") continue;
        const bool is_share = name == "electron_pressure";
        all.push_back({.path = "equilibrium." + name,
                       .type = Type::field,
                       .help = fmt::format("{}.{}", meaning,
                                           is_share                ? " Default: physics.electron_share of the whole."
                                           : comes_from_flux(name) ? " Not with the Grad-Shafranov equation."
                                                                   : ""),
                       .fallback = is_share            ? ""
                                   : name == "density" ? "1"
                                                       : "0",
                       .variables = {"x", "z", "psi_n"}});
        if (comes_from_flux(name)) all.back().variables.pop_back();
    }
    for (auto& key : all) key.fixed = true;
    all.push_back({.path = "equilibrium.frozen",
                   .type = Type::flag,
                   .help =
                       "In a nonlinear run, subtracts the equilibrium's residual, so that it does not diffuse. In a "
                       "linear run it never does.",
                   .fallback = "false"});
    return all;
}

Equilibrium::Equilibrium(const config::Section& table, const EquilibriumFile* file, const MeshRecipe& mesh,
                         const Coils& coils, Physics& physics)
    : keys_(table), file_(file), coils_(&coils), physics_(&physics) {
    if (file != nullptr) {
        flux_ = file->problem(table, mesh);
        alfven_time_ = Units::read(table).seconds();
    } else if (table.has("p_prime") || table.has("ff_prime")) {
        read_profiles(mesh);
    }
    if (flux_ && mesh.is_periodic())
        table.refuse(file != nullptr ? "file" : "p_prime", "needs a mesh with a wall all round");
    for (const auto& named : named_unknowns) {
        const std::string key = named.key;
        if (key == "flow_potential" || (flux_ && comes_from_flux(key))) continue;
        const bool is_felt =
            physics.model.is_on("pe") || physics.model.is_on("d") || physics.model.is_on("eta_spitzer");
        if (key == "electron_pressure" && !(is_felt && table.has(key))) continue;
        formulas_[key] = table.field(key);
        if (!flux_ && formulas_[key].variables_used() > 2)
            table.refuse(key, "can use psi_n only with equilibrium.file or equilibrium.p_prime");
    }
    if (flux_) read_extras(mesh);
    if (!mesh.is_periodic() || mesh.is_torus()) return;
    const auto uniform = table.numbers("uniform_field");
    if (uniform.size() != 2) table.refuse("uniform_field", "must be two numbers, x and z");
    physics.model.set("uniform_field", uniform[0], 0).set("uniform_field", uniform[1], 2);
}

void Equilibrium::read_extras(const MeshRecipe& mesh) {
    if (!flux_->fills_the_mesh && keys_.has("outer_pressure")) {
        flux_->outer_pressure = [formula = keys_.field("outer_pressure")](double level) { return formula(&level); };
        flux_->edge_pressure = flux_->outer_pressure(flux_->edge_level);
    } else if (keys_.has("edge_pressure")) {
        flux_->edge_pressure = keys_.number("edge_pressure");
    }
    if (mesh.is_torus() && keys_.flag("centrifugal")) {
        for (const char* key : {"density", "rotation"})
            for (const config::Instruction& step : formulas_.at(key).instructions())
                if (step.operation == config::Operation::variable && step.index < 2)
                    keys_.refuse(key, "can use only psi_n with equilibrium.centrifugal");
        if (!(flux_->edge_pressure > 0)) keys_.refuse("centrifugal", "needs a pressure above 0 at the edge");
        flux_->spin = [density = formulas_.at("density"), rotation = formulas_.at("rotation")](double level) {
            const std::array at{0.0, 0.0, level};
            return density(at.data()) * std::pow(rotation(at.data()), 2);
        };
    }
    if (coils_->rings().given.empty()) return;
    if (mesh.wall_level())
        keys_.refuse("file", "has a free boundary with coils, so the mesh needs a wall or a contour");
    flux_->coils = &coils_->rings();
    if (file_ == nullptr || keys_.has("axis")) flux_->axis = read_point(keys_, "axis");
    if (file_ != nullptr) return;
    flux_->current = keys_.number("current");
    flux_->seeks_x_points = true;
    flux_->guess = [axis = flux_->axis, current = *flux_->current](Xz at) {
        return -current * dot(at - axis, at - axis);
    };
}

std::array<double, 2> Equilibrium::feedback(const Results& results) const {
    std::array<double, 2> amounts{};
    for (std::size_t n = 0; n < amounts.size(); ++n)
        if (results.contains(feedback_names[n])) amounts[n] = coils_->current_unit() * results.at(feedback_names[n]);
    return amounts;
}

void Equilibrium::read_profiles(const MeshRecipe& mesh) {
    const bool is_free = !coils_->rings().given.empty();
    if (mesh.has_zones() && !is_free)
        keys_.refuse("p_prime", "needs coils, since a resistive wall cannot hold an equilibrium");
    const auto of_level = [&](const char* key) {
        return [formula = keys_.field(key)](double level) { return formula(&(level = std::min(level, 1.0))); };
    };
    flux_ = {.p_prime = of_level("p_prime"),
             .ff_prime = of_level("ff_prime"),
             .edge_f = keys_.number("edge_field"),
             .fills_the_mesh = !is_free};
    if (keys_.has("current")) flux_->current = keys_.number("current");
}

void Equilibrium::check(const Mesh& mesh) const {
    if (file_ != nullptr) {
        for (const Vertex& vertex : mesh.vertices())
            if ((flux_->coils == nullptr || vertex.zone == Vertex::plasma) &&
                !file_->field.grid().covers({vertex.at.x, vertex.at.z}))
                keys_.refuse("file",
                             fmt::format("does not cover the mesh: its grid ends before {}", to_string(vertex.at)));
        if (!mesh.find(flux_->axis))
            keys_.refuse("file", fmt::format("has its axis at {}, outside the mesh", to_string(flux_->axis)));
    }
    if (flux_ && flux_->coils != nullptr && !mesh.holds_plasma_at(flux_->axis))
        keys_.refuse("axis", "lies outside the plasma's wall");
    for (int triangle = 0; triangle < mesh.triangle_count(); ++triangle) {
        if (!mesh.in_plasma(triangle)) continue;
        const Xz at = mesh.map(triangle, 0.31, 0.32).at;
        const double level = static_cast<double>(triangle) / mesh.triangle_count();
        for (const auto& [key, formula] : formulas_) {
            const double value = formula(std::array{at.x, at.z, level}.data());
            if (!std::isfinite(value) || (key == "density" && value <= 0))
                keys_.refuse(key,
                             fmt::format("is {} at {}{}", value, to_string(at),
                                         formula.variables_used() > 2 ? fmt::format(", psi_n = {:.3g}", level) : ""));
        }
    }
    require_closed_flow(keys_, formulas_.at("stream_function"), mesh, flux_);
}

HostVector Equilibrium::build(Projector& project, Results& results) const {
    const Form& form = mhd_form();
    HostVector state(project.space().node_count(), form.unknown_count(), 1);
    const Mesh& mesh = project.space().mesh();
    std::optional<FluxSolution> flux;
    std::map<std::string, std::vector<double>> fields;
    const auto make = [&](const std::string& key, const std::string& place, const ScalarProblem::Load& value) {
        const Constraints zones = physics_->constraints.of(unknown_of(key)).without_walls();
        const bool is_flung = flux && (key == "density" || key.ends_with("pressure"));
        const auto load = [&](const Patch& patch, const Sample& at) {
            if (zones.outside == 0 && !mesh.in_plasma(patch.triangle)) return 0.0;
            return value(patch, at) * (is_flung ? flux->enhancement(flux->level(patch, at), at.at.x) : 1);
        };
        fields[key] = project(load, place, zones);
    };
    if (flux_) {
        flux.emplace(project.space(), *flux_);
        report(*flux, results);
        fields["psi"] = flux->psi();
        const std::string place = "the Grad-Shafranov solution";
        make("toroidal_field", place,
             [&](const Patch& patch, const Sample& at) { return flux->f(flux->level(patch, at)); });
        make("pressure", place,
             [&](const Patch& patch, const Sample& at) { return flux->pressure(flux->level(patch, at)); });
    }
    for (const auto& [key, formula] : formulas_) {
        if (formula.variables_used() == 0 && !(flux_ && flux_->spin))
            fields[key] = project.constant(formula());
        else
            make(key, keys_.place(key), [&, &formula = formula](const Patch& patch, const Sample& sample) {
                return formula(std::array{sample.at.x, sample.at.z, flux ? flux->level(patch, sample) : 0}.data());
            });
    }
    for (const auto& [key, field] : fields) state.add(unknown_of(key), 0, field);
    // Where pe is not solved for, it holds the excess over the electrons' share.
    const int shares = (physics_->model.is_on("pe") ? 1 : 0) - (fields.contains("electron_pressure") ? 1 : 0);
    for (double& value : fields["pressure"]) value *= shares * physics_->model.parameter("electron_share");
    state.add(form.unknown("pe"), 0, fields["pressure"]);
    return state;
}

void Equilibrium::report(const FluxSolution& solution, Results& results) const {
    results["axis_x"] = solution.axis().x;
    results["axis_z"] = solution.axis().z;
    results["q0"] = solution.q(0);
    const double level_95 = 0.95 * (file_ != nullptr ? file_->field.stated_boundary_level() : 1);  // as `flumen info`
    if (flux_->edge_level > level_95) results["q95"] = solution.q(level_95);
    results["plasma_current"] = solution.current() / (file_ != nullptr ? si::mu_0 : 1);
    results["profile_scale"] = solution.scale();
    for (std::size_t n = 0; n < feedback_names.size() && flux_->coils != nullptr; ++n)
        results[feedback_names[n]] = solution.feedback()[n] / coils_->current_unit();
    if (solution.x_points().empty()) return;
    results["x_point_x"] = solution.x_points()[0].x;
    results["x_point_z"] = solution.x_points()[0].z;
}

}  // namespace flumen::xmhd
