#include "solvers/xmhd/physics/physics.hpp"

#include <algorithm>
#include <utility>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::xmhd {
namespace {

bool names_a_setting(const std::string& text) {
    return std::ranges::count(mhd_form().settings, text, &Setting::name) > 0;
}

config::Key key_of(const Setting& setting) {
    using config::Type;
    config::Key key{.path = (setting.kind == Setting::source ? "source." : "physics.") + setting.name,
                    .help = setting.help,
                    .fallback = setting.fallback};
    if (setting.kind == Setting::flag) {
        key.type = Type::flag;
        key.fallback = setting.fallback == "true" ? "true" : "false";
    } else if (names_a_setting(setting.fallback)) {
        key.help += fmt::format(" Default: physics.{}.", std::exchange(key.fallback, ""));
    } else if (!config::to_number(setting.fallback)) {
        key.fallback = "\"" + setting.fallback + "\"";
    }
    if (setting.kind == Setting::parameter) key.range.least = setting.least;
    if (setting.name == "electron_share") {
        key.range.most = 1;
        key.fixed = true;  // the state's pe was made with it
    }
    if (setting.name == "eta_vacuum") {
        key.help +=
            " Default: 1000 eta_wall, or more behind a wall under a tenth of the plasma's radius thick; at most 1.";
        key.fallback = "";
    }
    if (setting.kind == Setting::coefficient || setting.kind == Setting::source) {
        key.type = Type::field;
        key.variables = formula_variables;
        if (setting.kind == Setting::coefficient) key.variables.pop_back();
    }
    if (setting.components > 1) {
        key.shape = config::Shape::list;
        key.help += " Along x, phi and z.";
        key.fallback = fmt::format("[{0}, {0}, {0}]", key.fallback);
    }
    return key;
}

Mask named_in(const config::Section& table, const std::string& key) {
    Mask mask = 0;
    for (const auto& name : table.texts(key)) {
        const auto found = std::ranges::find(named_unknowns, name, &NamedUnknown::key);
        mask |= mhd_form().mask_of({found == named_unknowns.end() ? name : found->unknown});
    }
    return mask;
}

Mask read_unknowns(config::Case& settings, bool is_axisymmetric) {
    const Form& form = mhd_form();
    const auto table = settings.table("model");
    const auto fields = table.text("fields");
    Mask solved = form.mask_of({"psi", "U"});
    if (fields != "two") solved |= form.mask_of({"F", "omega"});
    if (fields == "full") solved |= form.mask_of({"chi", "p"});
    table.set_default("density", fields == "full" ? "true" : "false");
    if (table.flag("density")) solved |= form.mask_of({"n"});
    if (fields == "full" && table.flag("electron_pressure")) solved |= form.mask_of({"pe"});
    solved &= ~named_in(table, "hold");
    if (solved == 0) table.refuse("hold", "leaves nothing to solve for");
    if (!is_axisymmetric && has_bit(solved, form.unknown("F"))) solved |= form.mask_of({"f"});
    const auto physics = settings.table("physics");
    if (has_bit(solved, form.unknown("psi")) && physics.number("eta_hyper") > 0) solved |= form.mask_of({"j"});
    return solved;
}

bool varies_along_phi(const MeshRecipe& mesh, std::optional<int> harmonic) {
    return mesh.planes() > 1 || harmonic.value_or(0) != 0;
}

/// The vacuum is far thicker than the wall, and should conduct under a hundredth as well. But its resistivity
/// multiplies the current that the element cannot help leaving there, so more is worse too.
void set_default_vacuum(const config::Section& physics, const MeshRecipe& mesh) {
    if (physics.has("eta_vacuum")) return;
    const config::Formula wall = physics.field("eta_wall");
    if (wall.variables_used() > 0)
        physics.refuse("eta_vacuum", "must be given where eta_wall varies; take about 1000 times that of its metal");
    const double ratio = std::max(1000.0, 100 * mesh.wall_thinness());
    physics.set_default("eta_vacuum", fmt::format("{:.3g}", std::min(1.0, ratio * wall())));
}

void read_given(const config::Section& table, const Setting& setting, const MeshRecipe& mesh,
                std::optional<int> harmonic, Model& model) {
    if (!table.has(setting.name) && names_a_setting(setting.fallback)) {
        model.set(setting.name, model.givens()[model.form().setting(setting.fallback).first]);
        return;
    }
    const auto formulas = table.fields(setting.name);
    if (std::ssize(formulas) != setting.components) table.refuse(setting.name, "must have three items: x, phi and z");
    for (int component = 0; component < setting.components; ++component) {
        const auto& formula = formulas[component];
        if (!varies_along_phi(mesh, harmonic)) require_axisymmetric(table, setting.name, formula);
        if (harmonic && setting.kind == Setting::coefficient && depends_on(formula, "t"))
            table.refuse(setting.name, "cannot depend on time in a linear run");
        model.set(setting.name, formula, component);
    }
}

/// Whether the terms of a setting vanish, although their equation is solved. The settings before it have been read.
bool is_idle(const std::string& name, config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic,
             const Model& model) {
    if (name == "eta_wall" || name == "eta_vacuum") return !mesh.has_zones();
    if (name == "eta_max" || name == "spitzer_offset") return !model.is_on("eta_spitzer");
    if (name == "electron_share")
        return !model.is_on("p") && !model.is_on("pe") && !model.is_on("d") &&
               settings.table("physics").number("eta_spitzer") == 0;
    // It is constant, so it drops out of a linear run, and is subtracted with a frozen equilibrium's residual.
    if (name == "loop_voltage") return harmonic || settings.table("equilibrium").flag("frozen");
    if (name == "mu_c")
        return !mesh.is_torus() && !model.is_on("chi") && !(model.is_on("omega") && varies_along_phi(mesh, harmonic));
    return false;
}

void read_settings(config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic, bool has_sources,
                   Model& model) {
    for (const Setting& setting : model.form().settings) {
        // A key that is not read is refused, so those of equations that are not solved are left alone.
        const bool is_source = setting.kind == Setting::source;
        if (setting.help.empty() || (is_source && !has_sources)) continue;
        const auto table = settings.table(is_source ? "source" : "physics");
        if ((setting.equations & model.solved()) == 0 || is_idle(setting.name, settings, mesh, harmonic, model)) {
            if (setting.kind == Setting::parameter)
                model.set(setting.name, config::Formula(setting.fallback, {}, {})());
            else if (names_a_setting(setting.fallback))
                model.set(setting.name, model.givens()[model.form().setting(setting.fallback).first]);
        } else if (setting.kind == Setting::flag) {
            model.set(setting.name, table.flag(setting.name) ? 1 : 0);
        } else if (setting.kind == Setting::parameter) {
            const auto values = table.numbers(setting.name);
            if (std::ssize(values) != setting.components) table.refuse(setting.name, "must have three items");
            for (int component = 0; component < setting.components; ++component)
                model.set(setting.name, values[component], component);
        } else {
            if (setting.name == "eta_vacuum") set_default_vacuum(table, mesh);
            read_given(table, setting, mesh, harmonic, model);
        }
    }
}

Constraints read_wall(const config::Section& wall, Model& model) {
    const Form& form = model.form();
    Constraints constraints{form.mask_of({"psi", "U", "j"}), form.mask_of({"chi", "f"}), form.mask_of({"chi", "f"}),
                            form.mask_of({"psi", "F", "f"}), form.mask_of({"F"})};
    const Mask fixed = named_in(wall, "fixed");
    if ((fixed & ~model.solved()) != 0) wall.refuse("fixed", "names a field that this model does not solve for");
    constraints.value |= fixed;
    constraints.slope &= ~fixed;
    const auto flow = (model.solved() & form.mask_of({"U", "omega", "chi"})) != 0 ? wall.text("flow") : "slip";
    if (flow != "slip") {
        if (!model.is_on("mu")) wall.refuse("flow", "needs a viscosity, physics.mu");
        constraints.value |= form.mask_of({"omega"});
    }
    model.set("no_slip", flow == "no_slip" ? 1 : 0);
    if (flow == "no_slip_separate") {
        constraints.slope |= form.mask_of({"U"});
        constraints.value |= form.mask_of({"chi"});
    }
    constraints.pinned &= ~constraints.value;
    return constraints;
}

}  // namespace

void require_axisymmetric(const config::Section& table, const std::string& key, const config::Formula& formula) {
    if (depends_on(formula, "phi"))
        table.refuse(key, "can depend on phi only with mesh.planes, or in a linear run with linear.n other than 0");
}

void require_steady_sources(config::Case& settings, const Model& model) {
    for (const Setting& setting : model.form().settings)
        for (int n = 0; setting.kind == Setting::source && n < setting.components; ++n)
            if (depends_on(model.givens()[setting.first + n], "t"))
                settings.table("source").refuse(setting.name,
                                                "cannot depend on time in a response; give linear.frequency");
}

void require_sound_coefficients(config::Case& settings, const Model& model, const Mesh& mesh) {
    for (const Setting& setting : model.form().settings) {
        if (setting.kind != Setting::coefficient && setting.kind != Setting::source) continue;
        for (int n = 0; n < mesh.triangle_count() * setting.components; ++n) {
            const Xz at = mesh.map(n / setting.components, 0.31, 0.32).at;
            const auto& formula = model.givens()[setting.first + n % setting.components];
            const double value = formula(std::array{at.x, at.z, 0.0, 0.0}.data());
            if (std::isfinite(value) && value >= setting.least) continue;
            const auto bound = std::isfinite(value) ? fmt::format(", but must be at least {}", setting.least) : "";
            settings.table(setting.kind == Setting::source ? "source" : "physics")
                .refuse(setting.name, fmt::format("is {} at {}{}", value, to_string(at), bound));
        }
    }
}

int unknown_of(const std::string& key) {
    return mhd_form().unknown(std::ranges::find(named_unknowns, key, &NamedUnknown::key)->unknown);
}

std::vector<config::Key> Physics::keys() {
    using config::Shape;
    using config::Type;
    std::vector<std::string> names;
    names.reserve(named_unknowns.size());
    for (const auto& named : named_unknowns) names.emplace_back(named.key);
    std::vector<config::Key> all{
        {.path = "model.fields",
         .type = Type::choice,
         .help = "two: the poloidal flux and flow; four: also the toroidal field and rotation; full: also compression "
                 "and pressure.",
         .fallback = "\"full\"",
         .choices = {"two", "four", "full"}},
        {.path = "model.density",
         .type = Type::flag,
         .help = "Whether the density evolves. Default: in the full model."},
        {.path = "model.electron_pressure",
         .type = Type::flag,
         .help = "Whether the electrons have a pressure equation of their own.",
         .fallback = "false"},
        {.path = "model.hold",
         .type = Type::choice,
         .help = "Fields that keep their first values everywhere.",
         .fallback = "[]",
         .shape = Shape::list,
         .choices = names},
        {.path = "wall.flow",
         .type = Type::choice,
         .help = "no_slip_separate stops the U and chi parts each, as M3D-C1 does, which leaves an error on any mesh.",
         .fallback = "\"slip\"",
         .choices = {"slip", "no_slip", "no_slip_separate"}},
        {.path = "wall.fixed",
         .type = Type::choice,
         .help = "Fields that keep their first values on the wall; the others have no flux through it. With "
                 "toroidal_field or f it is no longer a perfect conductor.",
         .fallback = "[]",
         .shape = Shape::list,
         .choices = {"density", "pressure", "electron_pressure", "rotation", "toroidal_field", "f"}},
    };
    for (auto& key : all) key.fixed = true;
    for (const Setting& setting : mhd_form().settings)
        if (!setting.help.empty()) all.push_back(key_of(setting));
    return all;
}

Physics::Physics(config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic, bool has_sources)
    : is_axisymmetric(!varies_along_phi(mesh, harmonic)), model(mhd_form(), read_unknowns(settings, is_axisymmetric)) {
    if (harmonic && mesh.planes() > 1)
        settings.table("mesh").refuse("planes", "is for nonlinear runs, but linear.n is given");
    read_settings(settings, mesh, harmonic, has_sources, model);
    model.set("loop_voltage", model.parameter("loop_voltage") / mesh.symmetry());
    model.set("period", mesh.period());
    if (model.is_on("gyroviscosity") && !model.is_on("d"))
        settings.table("physics").refuse("gyroviscosity", "needs an ion skin depth, physics.d");
    if (mesh.has_zones() && model.is_on("psi") && !model.is_on("eta_wall"))
        settings.table("physics").refuse("eta_wall", "must be given, since a conductor lies round the plasma");
    if (mesh.has_walls())
        constraints = read_wall(settings.table("wall"), model);
    else
        constraints.pinned = model.form().mask_of({"psi", "U", "chi", "f"});
}

}  // namespace flumen::xmhd
