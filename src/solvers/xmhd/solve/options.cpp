#include "solvers/xmhd/solve/options.hpp"

namespace flumen::xmhd {

std::vector<config::Key> Options::keys() {
    using config::positive;
    using config::Type;
    return {
        {.path = "linear.n",
         .type = Type::integer,
         .help = "Makes the run linear, for perturbations with so many periods along phi.",
         .range = {-1e4, 1e4},
         .fixed = true},
        {.path = "linear.method",
         .type = Type::choice,
         .help = "At the start it finds a mode, or the response to [source]; or it steps from [initial].",
         .fallback = "\"eigenvalue\"",
         .choices = {"eigenvalue", "response", "steps"},
         .fixed = true},
        {.path = "linear.near",
         .help = "Finds the mode nearest to this [growth rate, frequency], and not the fastest.",
         .unit = "vA/L0",
         .shape = config::Shape::list,
         .fixed = true},
        {.path = "linear.highest",
         .help =
             "The growth rate at which the search for the fastest mode begins. One of up to ten times this is found.",
         .fallback = "0.5",
         .unit = "vA/L0",
         .range = positive,
         .fixed = true},
        {.path = "linear.slowest",
         .help = "The growth rate at which it ends, and calls the equilibrium stable.",
         .fallback = "1e-5",
         .unit = "vA/L0",
         .range = positive,
         .fixed = true},
        {.path = "linear.frequency",
         .help = "That of the sources of a response, by default 0. Or the one round which a mode is sought, by default "
                 "all the Doppler shifts of the equilibrium's flow.",
         .unit = "vA/L0",
         .fixed = true},
        {.path = "linear.most_roughness",
         .help = "A fastest mode that is rougher than this on the scale of the mesh stops the run.",
         .fallback = "2",
         .range = positive,
         .fixed = true},
        {.path = "linear.periods_x",
         .type = Type::integer,
         .help = "Only modes with so many periods along a periodic x count.",
         .range = {1, 100},
         .fixed = true},
        {.path = "time.dt",
         .help = "The step, or the first one.",
         .fallback = "0.1",
         .unit = "L0/vA",
         .range = positive},
        {.path = "time.tolerance",
         .help = "In a nonlinear run, adapts the step so that no field departs by more than this from a straight line "
                 "through the two steps before.",
         .range = positive},
        {.path = "time.scheme",
         .type = Type::choice,
         .help = "bdf2 and theta solve for all fields together, and bdf2 damps what a step cannot follow. split solves "
                 "for the flow, the density and the rest in turn, in less time and memory. A pellet or an impurity "
                 "needs theta, which is then the default, or split.",
         .fallback = "\"bdf2\"",
         .choices = {"bdf2", "theta", "split"}},
        {.path = "time.theta",
         .help = "0.5 is Crank-Nicolson, and 1 backward Euler.",
         .fallback = "0.5",
         .range = {0.5, 1}},
        {.path = "time.iterations",
         .type = Type::integer,
         .help = "With 1, a nonlinear step is one step of Newton's method. With more, it must converge within so many.",
         .fallback = "1",
         .range = {1, 100}},
        {.path = "solves.preconditioner",
         .type = Type::choice,
         .help = "In 3D: LU factors for each toroidal number, for each plane, or one after the other.",
         .fallback = "\"modes\"",
         .choices = {"modes", "planes", "both"}},
        {.path = "solves.tolerance",
         .help = "Of the true residual of each step's linear system, with its rows equilibrated.",
         .fallback = "1e-8",
         .range = {.least = 0, .most = 1e-3, .open_below = true}},
        {.path = "solves.most_iterations",
         .type = Type::integer,
         .help = "A step's linear system that needs more with fresh factors stops the run. Default: 60, or 1000 in 3D.",
         .range = {1, 1e6}},
    };
}

Options::Options(config::Case& settings) {
    const auto linear = settings.table("linear");
    const auto time = settings.table("time");
    const auto solves = settings.table("solves");
    if (linear.has("n")) {
        harmonic = static_cast<int>(linear.integer("n"));
        finds_eigenvalue = linear.text("method") == "eigenvalue";
        finds_response = linear.text("method") == "response";
    }
    if (finds_eigenvalue && linear.has("near")) {
        const auto target = linear.numbers("near");
        if (target.size() != 2 || (target[0] == 0 && target[1] == 0))
            linear.refuse("near", "must be a growth rate and a frequency, not both zero");
        near = Complex(target[0], -target[1]);
    } else if (finds_eigenvalue) {
        highest = linear.number("highest");
        slowest = linear.number("slowest");
        if (linear.has("frequency")) frequency = linear.number("frequency");
        most_roughness = linear.number("most_roughness");
        if (slowest >= highest) linear.refuse("slowest", "must be below linear.highest");
    }
    if (finds_eigenvalue && linear.has("periods_x")) periods_x = static_cast<int>(linear.integer("periods_x"));
    if (finds_response) {
        frequency = linear.has("frequency") ? linear.number("frequency") : 0;
        time.set_default("steps", "0");
        if (time.integer("steps") > 0) time.refuse("steps", "must be 0 for a response");
        takes_steps = false;
    }
    if (finds_eigenvalue && !time.has("end")) {
        time.set_default("steps", "0");
        takes_steps = time.integer("steps") > 0;
    }
    if (settings.table("mesh").has("planes")) {
        const auto choice = solves.text("preconditioner");
        if (choice != "planes") preconditioners.push_back(ToroidalFactors::Kind::modes);
        if (choice != "modes") preconditioners.push_back(ToroidalFactors::Kind::planes);
    }
    if (!takes_steps) return;
    dt = time.number("dt");
    // Their sources are the whole change over one step, of which BDF2 would carry a part into the next.
    if (!harmonic && (settings.table("impurity").has("element") || !settings.entries("pellet").empty())) {
        time.set_default("scheme", "\"theta\"");
        if (time.text("scheme") == "bdf2") time.refuse("scheme", "must be theta or split with a pellet or an impurity");
    }
    scheme.is_bdf2 = time.text("scheme") == "bdf2";
    scheme.is_split = time.text("scheme") == "split";
    if (scheme.is_split && harmonic) time.refuse("scheme", "cannot be split in a linear run, which factors only once");
    if (!scheme.is_bdf2) scheme.theta = time.number("theta");
    scheme.solve_tolerance = solves.number("tolerance");
    if (solves.has("most_iterations")) scheme.solve_iterations = static_cast<int>(solves.integer("most_iterations"));
    if (harmonic) return;
    scheme.most_iterations = static_cast<int>(time.integer("iterations"));
    if (time.has("tolerance")) tolerance = time.number("tolerance");
}

}  // namespace flumen::xmhd
