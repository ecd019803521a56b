// Dyablo's initial conditions, as formulas.
#include <cmath>
#include <numbers>

#include "config/text.hpp"
#include "solvers/amr/import/conversion.hpp"

namespace flumen::amr {
namespace {

using Formulas = std::vector<std::string>;

/// In brackets if negative, so that it can follow any operator.
std::string literal(double value) { return value < 0 ? fmt::format("({})", value) : fmt::format("{}", value); }

void sod(Conversion& c) {
    c.table("[initial]");
    const auto jump = [&](const char* left, const char* right, double fallback) {
        return fmt::format("x < {} ? {} : {}", literal(c.ini.number("sod.x0", 0.5)), c.ini.number(left, 1),
                           c.ini.number(right, fallback));
    };
    c.set("density", jump("sod.rhol", "sod.rhor", 0.125));
    c.set("pressure", jump("sod.pl", "sod.pr", 0.1));
}

void blast(Conversion& c) {
    Formulas squares;
    int most = 1;
    for (int axis = 0; axis < c.dimensions; ++axis) {
        const char name = "xyz"[axis];
        const int parts = c.ini.whole(fmt::format("blast.blast_n{}", name), 1, 1 << 20, 1);
        squares.push_back(parts == 1 ? fmt::format("({} - 0.5)^2", name)
                                     : fmt::format("(mod({0}, 1/{1}) - 0.5/{1})^2", name, parts));
        most = std::max(most, parts);
    }
    const auto distance = fmt::format("sqrt({})", fmt::join(squares, " + "));
    const double radius = c.ini.number("blast.radius", 0.1) / most;
    c.near_start = fmt::format("abs({} - {}) < cell_size", distance, literal(radius));
    const auto inside = [&](const std::string& name, double in, double out) {
        return fmt::format("{} < {} ? {} : {}", distance, literal(radius), c.ini.number("blast." + name + "_in", in),
                           c.ini.number("blast." + name + "_out", out));
    };
    c.table("[initial]");
    c.set("density", inside("density", 1, c.has_field ? 1 : 1.2));
    c.set("pressure", inside("pressure", 10, 0.1));
    if (!c.has_field) return;
    const double strength = c.ini.number("blast.blast_b", 3.54491);
    const double angle = c.ini.number("blast.blast_alpha", 0.785398);
    c.set("magnetic_field", std::array{strength * std::cos(angle), strength * std::sin(angle), 0.0});
}

void orszag_tang(Conversion& c) {
    c.table("[initial]");
    c.set("density", "25 / (36 * pi)");
    c.set("pressure", "5 / (12 * pi)");
    c.set("velocity", Formulas{"-sin(2 * pi * y)", "sin(2 * pi * x)", "0"});
    c.set("vector_potential",
          Formulas{"0", "0", "(cos(2 * pi * y) / (2 * pi) + cos(4 * pi * x) / (4 * pi)) / sqrt(4 * pi)"});
}

void kelvin_helmholtz(Conversion& c) {
    const auto value = [&](const std::string& key, double fallback) {
        return literal(c.ini.number("kh." + key, fallback));
    };
    const auto first = value("z1", 0.5);
    const auto second = value("z2", 1.5);
    const auto band = fmt::format("(tanh((y - {1}) / {0}) - tanh((y - {2}) / {0}))", value("a", 0.05), first, second);
    if (c.ini.has("kh.a") || c.ini.has("kh.amplitude"))
        c.note_on("kh.a",
                  "is the width and KH.A the amplitude; Dyablo, which ignores case, takes the later one for both");
    c.table("[initial]");
    c.set("density", fmt::format("1 + {} * {} / 2", value("rho_fac", 0), band));
    c.set("pressure", c.ini.number("kh.p0", 1));
    c.set("velocity",
          Formulas{fmt::format("{} * ({} - 1)", value("uflow", 1), band),
                   fmt::format("{0} * sin(2 * pi * x) * (exp(-(y - {2})^2 / {1}^2) + exp(-(y - {3})^2 / {1}^2))",
                               value("amplitude", 0.01), value("sigma", 0.2), first, second),
                   "0"});
}

void rayleigh_taylor(Conversion& c) {
    const char up = c.vertical();
    const auto density = fmt::format("({} > {} ? {} : {})", up, literal(c.ini.number("rt.z0", 0)),
                                     c.ini.number("rt.rho_top", 2), c.ini.number("rt.rho_bot", 1));
    c.table("[initial]");
    c.set("density", density);
    c.set("pressure", fmt::format("{} + {} * {} * {}", c.ini.number("rt.p0", 2.5), density,
                                  literal(c.gravity[c.dimensions - 1]), up));
    const char* pattern = c.dimensions == 3 ? "(1 + cos(4 * pi * x)) * (1 + cos(4 * pi * y))" : "(1 + cos(4 * pi * x))";
    if (c.ini.flag("rt.multi_mode", false)) pattern = "noise(x, y, z)";
    Formulas velocity{"0", "0", "0"};
    velocity[c.dimensions - 1] =
        fmt::format("{} * {} * (1 + cos(2 * pi * {})) / 4", c.ini.number("rt.amplitude", 0.01), pattern, up);
    c.set("velocity", velocity);
}

/// A stratified state at rest, which becomes the background if gravity holds it.
void stratified(Conversion& c, const std::string& density, const std::string& pressure,
                const std::vector<double>& needed, const std::string& ripple) {
    const double pull = c.gravity[c.dimensions - 1];
    bool is_held = std::hypot(c.gravity[0], c.gravity[1], c.gravity[2]) == std::fabs(pull) && pull != 0;
    for (const double value : needed) is_held = is_held && std::fabs(value - pull) <= 1e-6 * std::fabs(pull);
    c.table(is_held ? "[background]" : "[initial]");
    c.set("density", density);
    if (is_held) {
        c.set("pressure", pressure);
        c.table("[initial]");
    } else {
        c.note_on("run.initial_conditions",
                  fmt::format("needs a gravity of {} to be at rest, so it gets no [background]", needed.front()));
    }
    c.set("pressure", fmt::format("({}) * (1 + {})", is_held ? "background_pressure" : pressure, ripple));
}

void polytrope(Conversion& c) {
    const double top = c.ini.number("c91.t0", 10);
    const double gradient = c.ini.number("c91.theta", 10);
    const double index = c.ini.number("c91.mpoly", 1);
    const double density = c.ini.number("c91.rho0", 10);
    const auto ratio = fmt::format("(1 + {} * {} / {})", literal(gradient), c.vertical(), literal(top));
    stratified(c, fmt::format("{} * {}^{}", density, ratio, literal(index)),
               fmt::format("{} * {}^{}", density * top, ratio, literal(index + 1)), {gradient * (index + 1)},
               fmt::format("{} * noise(x, y, z) * (abs({} - 0.5) < 0.4)",
                           literal(c.ini.number("c91.pert_amplitude", 1e-3)), c.vertical()));
}

void three_layers(Conversion& c) {
    const auto value = [&](const std::string& key, double fallback) {
        return c.ini.number("tri_layer." + key, fallback);
    };
    const std::array starts{0.0, value("z1", 1), value("z2", 1)};
    double temperature = value("t0", 10);
    double density = value("rho0", 10);
    std::string densities;
    std::string pressures;
    std::vector<double> needed;
    for (int layer = 0; layer < 3; ++layer) {
        const double gradient = value(layer == 1 ? "theta1" : "theta2", 1);
        const double index = value(layer == 1 ? "m1" : "m2", 1);
        const auto ratio =
            fmt::format("(1 + {} * ({} - {}))", literal(gradient / temperature), c.vertical(), literal(starts[layer]));
        const auto choice = layer < 2 ? fmt::format("{} <= {} ? ", c.vertical(), literal(starts[layer + 1])) : "";
        densities += fmt::format("{}{} * {}^{}{}", choice, density, ratio, literal(index), layer < 2 ? " : " : "");
        pressures += fmt::format("{}{} * {}^{}{}", choice, density * temperature, ratio, literal(index + 1),
                                 layer < 2 ? " : " : "");
        needed.push_back(gradient * (index + 1));
        if (layer == 2) break;
        const double warming = 1 + gradient * (starts[layer + 1] - starts[layer]) / temperature;
        temperature *= warming;
        density *= std::pow(warming, index);
    }
    stratified(c, densities, pressures, needed,
               fmt::format("{0} * noise(x, y, z) * ({1} > {2} && {1} <= {3})", literal(value("perturbation", 1e-3) / 2),
                           c.vertical(), literal(starts[1]), literal(starts[2])));
}

}  // namespace

void convert_problem(Conversion& conversion) {
    static const std::map<std::string, void (*)(Conversion&)> problems{{"sod", sod},
                                                                       {"blast", blast},
                                                                       {"mhd_blast", blast},
                                                                       {"orszag_tang", orszag_tang},
                                                                       {"kelvin_helmholtz", kelvin_helmholtz},
                                                                       {"rayleigh_taylor", rayleigh_taylor},
                                                                       {"c91", polytrope},
                                                                       {"tri_layer", three_layers}};
    Ini& ini = conversion.ini;
    const char* key =
        !ini.has("run.initial_conditions") && ini.has("hydro.problem") ? "hydro.problem" : "run.initial_conditions";
    std::string name = ini.word(key);
    const bool is_cleaned = name.ends_with("_glm");
    if (is_cleaned) name.resize(name.size() - 4);
    if (!problems.contains(name)) {
        std::vector<std::string> names;
        names.reserve(problems.size());
        for (const auto& [known, convert] : problems) names.push_back(known);
        ini.refuse(key, fmt::format("names a problem that is not imported, \"{}\"{}", name,
                                    config::suggestion_or_list(name, names)));
    }
    conversion.has_field = name == "mhd_blast" || name == "orszag_tang";
    if (conversion.has_field) {
        conversion.table("[mhd]");
        conversion.set("divergence", is_cleaned ? "glm" : "ct");
    }
    problems.at(name)(conversion);
}

}  // namespace flumen::amr
