// The benchmarks: whole steps of developed turbulence with the native solvers and with PETSc's, the steady state with
// kinetic neutrals in it, and the closure.
#include <algorithm>
#include <cmath>
#include <deque>
#include <random>

#include "exec/counters.hpp"
#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "linalg/planes/system_solver.hpp"
#include "run/bench_case.hpp"
#include "run/comparison.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"
#include "solvers/edge/species/closure.hpp"
#include "solvers/edge/species/species.hpp"

namespace flumen::edge {
namespace {

using Overrides = std::vector<std::string>;

config::Schema schema_with_bench_keys(const std::string& solver) {
    using config::Shape;
    using config::Type;
    auto schema = run::schema_of(solver);
    schema.add({{.path = "bench.kind",
                 .type = Type::choice,
                 .help = "What is measured.",
                 .fallback = "\"turbulence\"",
                 .choices = {"turbulence", "steady_state", "closure"}},
                {.path = "bench.histories",
                 .type = Type::integer,
                 .help = "Of kinetic neutrals, in each timed trace.",
                 .range = {100, 1e9}},
                {.path = "bench.on_cpu", .type = Type::text, .help = "Overrides for a CPU.", .shape = Shape::list},
                {.path = "bench.spin_up",
                 .type = Type::text,
                 .help = "Overrides for the run that develops the turbulence.",
                 .shape = Shape::list},
                {.path = "bench.warm_up",
                 .type = Type::integer,
                 .help = "Steps after that, on the full mesh.",
                 .range = {.least = 1}},
                {.path = "bench.steps", .type = Type::integer, .help = "Steps that are timed.", .range = {.least = 1}},
                {.path = "bench.baselines",
                 .type = Type::text,
                 .help = "For each, the override that selects it.",
                 .shape = Shape::list}});
    return schema;
}

/// The case, with more overrides before the user's own.
struct Variant {
    Variant(config::CaseSource source, const Overrides& more)
        : settings(run::with_overrides(std::move(source), more), schema_with_bench_keys) {}

    config::Case settings;
};

/// The last of some checkpoints, for as long as this lives.
class KeptState {
public:
    explicit KeptState(const comm::Communicator& ranks) : ranks_(ranks), folder_(ranks) {}

    void keep(run::Simulation& simulation) {
        ++kept_;
        io::CheckpointWriter checkpoint(folder_ / std::to_string(kept_), ranks_);
        simulation.save(checkpoint);
        checkpoint.commit();
    }
    io::CheckpointReader open() const { return {folder_ / std::to_string(kept_), ranks_}; }

private:
    comm::Communicator ranks_;
    run::ScratchFolder folder_;
    int kept_ = 0;
};

double integral_of(run::Simulation& simulation, const std::string& name) {
    const auto names = simulation.solver().integral_names();
    const auto found = std::ranges::find(names, name);
    return found == names.end() ? 0 : simulation.solver().integrals()[found - names.begin()];
}

/// One choice of solvers, going on from the developed state.
class Contender {
public:
    Contender(const config::CaseSource& source, const std::string& choice, const KeptState& state,
              const comm::Communicator& ranks)
        : variant_(source, choice.empty() ? Overrides{} : Overrides{choice}),
          simulation_(variant_.settings),
          ranks_(ranks) {
        constexpr int untimed_steps = 4;  // in which each solver makes its first preconditioner and first guesses
        simulation_.resume(ranks, state.open());
        for (int step = 0; step < untimed_steps; ++step) simulation_.step();
        untimed_seconds_ = simulation_.stepping_seconds();
    }

    void step() {
        exec::take_phase_seconds();
        const exec::Counters before = exec::counters();
        simulation_.step();
        ++steps_;
        totals_["allocations"] += static_cast<double>(exec::counters().allocations - before.allocations);
        totals_["host_waits"] += static_cast<double>(exec::counters().waits - before.waits);
        totals_["host_bytes"] += static_cast<double>(exec::counters().copied_bytes - before.copied_bytes);
        for (const auto& [phase, seconds] : exec::take_phase_seconds()) totals_[phase + "_ms"] += 1e3 * seconds;
    }

    double milliseconds() const { return 1e3 * ranks_.max(simulation_.stepping_seconds() - untimed_seconds_) / steps_; }

    double integral(const std::string& name) { return integral_of(simulation_, name); }

    run::Comparison::Figures details() {
        run::Comparison::Figures figures{{"cells", simulation_.solver().cells()}, {"dt", simulation_.clock().dt}};
        for (const auto& [name, total] : totals_) figures.emplace_back(name, total / steps_);
        for (const char* name : {"retried_steps", "fluctuation"}) figures.emplace_back(name, integral(name));
        for (const auto& [name, value] : simulation_.solver().results())
            if (name.ends_with("_iterations")) figures.emplace_back(name, value);
        return figures;
    }

private:
    Variant variant_;
    run::Simulation simulation_;
    comm::Communicator ranks_;
    double untimed_seconds_ = 0;
    int steps_ = 0;
    std::map<std::string, double> totals_;
};

/// Time steps would have to follow the plasma for as long as its sources take to replace it, and more. That time is
/// scaled from a few steps of the steady plasma.
run::Comparison::Figures measure_steady_state(const config::CaseSource& source, const config::Section& bench,
                                              const comm::Communicator& ranks) {
    constexpr int traces = 3;
    KeptState state(ranks);
    exec::take_phase_seconds();
    const double began = exec::wall_clock();
    Variant cold(source, {});
    run::Simulation search(cold.settings);
    search.start(ranks);
    while (!search.has_ended()) search.step();
    const double seconds = ranks.max(exec::wall_clock() - began);
    const double turnover =
        integral_of(search, "particles") / (integral_of(search, "core_particles") + integral_of(search, "puff"));
    run::Comparison::Figures figures{{"cells", search.solver().cells()},
                                     {"seconds", seconds},
                                     {"factorisation_seconds", exec::take_phase_seconds()["factorisation"]},
                                     {"fine_iterations", search.clock().step},
                                     {"turnover_time", turnover}};
    state.keep(search);

    Variant timed(source, {"time.steady=false", "time.end=1"});
    run::Simulation stepping(timed.settings);
    stepping.start_from(ranks, state.open());
    while (stepping.clock().step < bench.integer("steps")) stepping.step();
    const double step_seconds = ranks.max(stepping.stepping_seconds()) / bench.number("steps");
    figures.insert(figures.end(), {{"milliseconds_per_step", 1e3 * step_seconds},
                                   {"dt", stepping.clock().dt},
                                   {"speedup", turnover / stepping.clock().dt * step_seconds / seconds}});

    Variant traced(source, {"time.steady=false", "time.end=1", "neutrals.model=kinetic", "neutrals.interval=1",
                            fmt::format("neutrals.histories={}", bench.integer("histories"))});
    run::Simulation kinetic(traced.settings);
    kinetic.start_from(ranks, state.open());
    kinetic.step();
    exec::take_phase_seconds();
    for (int n = 0; n < traces; ++n) kinetic.step();
    figures.emplace_back("histories_per_second",
                         traces * bench.number("histories") / ranks.max(exec::take_phase_seconds()["histories"]));
    for (const char* name : {"flights_per_history", "stray_part"})
        figures.emplace_back(name, kinetic.solver().results().at(name));
    return figures;
}

run::Comparison::Figures measure_closure(config::Case& settings, const comm::Communicator& ranks) {
    const SpeciesList species(settings);
    double all = 1;
    for (const double count : settings.table("mesh").numbers("cells")) all *= count;
    if (all > 2.6e8) settings.table("mesh").refuse("cells", "is beyond the limit of 260 million");
    const int cells = static_cast<int>(all) / ranks.size();
    const Closure closure(species.particles(), {.heat_exchange = 1}, cells);
    std::mt19937 random(ranks.rank());
    std::vector<double> values(cells);
    for (int a = 0; a <= species.ions(); ++a)
        for (const auto& [which, scale] : {std::pair{part::density, a % species.ions() == 0 ? 1e19 : 1e17},
                                           {part::velocity, 1e4},
                                           {part::temperature, 50},
                                           {part::gradient, 3},
                                           {part::capacity, 1e20}}) {
            for (double& value : values) value = scale * std::uniform_real_distribution(0.2, 2.0)(random);
            exec::upload(&closure.parts()(a, which, 0), values.data(), values.size() * sizeof(double));
        }
    const auto milliseconds = [&, steps = settings.table("bench").number("steps")](const auto& work) {
        work();
        exec::synchronize();
        const double began = exec::wall_clock();
        for (int step = 0; step < steps; ++step) work();
        exec::synchronize();
        return 1e3 * ranks.max(exec::wall_clock() - began) / steps;
    };
    return {{"cells", all},
            {"ions", species.ions()},
            {"closure_ms", milliseconds([&] { closure.close(); })},
            {"friction_ms", milliseconds([&] { closure.relax(Closure::Relaxed::flows); })},
            {"heat_exchange_ms", milliseconds([&] { closure.relax(Closure::Relaxed::temperatures); })}};
}

class SolverComparison : public run::Comparison {
public:
    Figures measure(const config::CaseSource& given, const comm::Communicator& ranks) const override {
        const auto source =
            exec::on_gpu ? given
                         : run::with_overrides(given, Variant(given, {}).settings.table("bench").texts("on_cpu"));
        Variant plain(source, {});
        const auto bench = plain.settings.table("bench");
        if (bench.text("kind") == "steady_state") return measure_steady_state(source, bench, ranks);
        if (bench.text("kind") == "closure") return measure_closure(plain.settings, ranks);
        KeptState state(ranks);
        develop(source, bench, state, ranks);

        const auto baselines =
            linalg::SystemSolver::available_methods().size() > 1 ? bench.texts("baselines") : Overrides{};
        std::deque<Contender> all;
        Contender& native = all.emplace_back(source, "", state, ranks);
        for (const std::string& choice : baselines) all.emplace_back(source, choice, state, ranks);
        if (!baselines.empty()) all.emplace_back(source, "solves.tolerance=1e-11", state, ranks);
        // They take turns, so that other work on the machine slows them alike.
        for (int step = 0; step < bench.integer("steps"); ++step)
            for (Contender& contender : all) contender.step();

        Figures figures{{"milliseconds_per_step", native.milliseconds()}};
        std::ranges::copy(native.details(), std::back_inserter(figures));
        if (baselines.empty()) return figures;
        const auto error = [&](Contender& of) {
            return std::abs(of.integral("wall_power") / all.back().integral("wall_power") - 1);
        };
        figures.emplace_back("error", error(native));
        double best = HUGE_VAL;
        for (std::size_t n = 0; n < baselines.size(); ++n) {
            Contender& other = all[n + 1];
            best = std::min(best, other.milliseconds());
            const std::string name = baselines[n].substr(baselines[n].find('.') + 1) + " ";
            figures.emplace_back(name + "ms", other.milliseconds());
            figures.emplace_back(name + "error", error(other));
            for (const auto& [detail, value] : other.details())
                if (detail == "potential_iterations") figures.emplace_back(name + "iterations", value);
        }
        figures.emplace_back("speedup", best / native.milliseconds());
        return figures;
    }

private:
    static void develop(config::CaseSource source, const config::Section& bench, KeptState& state,
                        const comm::Communicator& ranks) {
        Variant full(source, {"initial.perturbation=0"});
        std::ranges::copy(bench.texts("spin_up"), std::back_inserter(source.overrides));
        {
            Variant coarse(source, {});
            run::Simulation simulation(coarse.settings);
            simulation.start(ranks);
            while (!simulation.has_ended()) simulation.step();
            state.keep(simulation);
        }
        run::Simulation simulation(full.settings);
        simulation.start_from(ranks, state.open());
        while (simulation.clock().step < bench.integer("warm_up")) simulation.step();
        state.keep(simulation);
    }
};

const run::Comparisons::Entry<SolverComparison> comparison{"edge"};

}  // namespace
}  // namespace flumen::edge
