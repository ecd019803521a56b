// Whole steps of developed turbulence, from one state, with the native solvers and with PETSc's.
#include <algorithm>
#include <cmath>

#include "exec/timers.hpp"
#include "linalg/planes/system_solver.hpp"
#include "run/bench_case.hpp"
#include "run/comparison.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"

namespace flumen::edge {
namespace {

using Overrides = std::vector<std::string>;

config::Schema schema_with_bench_keys(const std::string& solver) {
    using config::Shape;
    using config::Type;
    auto schema = run::schema_of(solver);
    schema.add({{.path = "bench.on_cpu", .type = Type::text, .help = "Overrides for a CPU.", .shape = Shape::list},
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

struct Timing {
    double milliseconds;
    double wall_power;
    run::Comparison::Figures details;
};

Timing time_steps(config::Case& settings, const KeptState& state, const comm::Communicator& ranks) {
    constexpr int untimed_steps = 2;  // in which each solver makes its first preconditioner
    const auto steps = settings.table("bench").integer("steps");
    run::Simulation simulation(settings);
    simulation.resume(ranks, state.open());
    for (int step = 0; step < untimed_steps; ++step) simulation.step();
    exec::take_phase_seconds();
    const double before = simulation.stepping_seconds();
    for (int step = 0; step < steps; ++step) simulation.step();
    const double per_step = 1e3 / static_cast<double>(steps);

    run::Solver& solver = simulation.solver();
    Timing timing{per_step * ranks.max(simulation.stepping_seconds() - before),
                  0,
                  {{"cells", solver.cells()}, {"dt", simulation.clock().dt}}};
    for (const auto& [phase, seconds] : exec::take_phase_seconds())
        timing.details.emplace_back(phase + "_ms", per_step * seconds);
    const auto names = solver.integral_names();
    const auto integrals = solver.integrals();
    for (std::size_t n = 0; n < names.size(); ++n) {
        if (names[n] == "wall_power") timing.wall_power = integrals[n];
        if (names[n] == "fluctuation" || names[n] == "retried_steps")
            timing.details.emplace_back(names[n], integrals[n]);
    }
    for (const auto& [name, value] : solver.results())
        if (name.ends_with("_iterations")) timing.details.emplace_back(name, value);
    return timing;
}

class SolverComparison : public run::Comparison {
public:
    Figures measure(const config::CaseSource& given, const comm::Communicator& ranks) const override {
        const auto source =
            exec::on_gpu ? given
                         : run::with_overrides(given, Variant(given, {}).settings.table("bench").texts("on_cpu"));
        Variant plain(source, {});
        const auto bench = plain.settings.table("bench");
        KeptState state(ranks);
        develop(source, bench, state, ranks);

        const Timing native = time_steps(plain.settings, state, ranks);
        Figures figures{{"milliseconds_per_step", native.milliseconds}};
        figures.insert(figures.end(), native.details.begin(), native.details.end());
        if (linalg::SystemSolver::available_methods().size() == 1 || bench.texts("baselines").empty()) return figures;
        double best = HUGE_VAL;
        for (const std::string& choice : bench.texts("baselines")) {
            Variant baseline(source, {choice});
            const Timing other = time_steps(baseline.settings, state, ranks);
            best = std::min(best, other.milliseconds);
            const std::string name = choice.substr(choice.find('.') + 1);
            figures.emplace_back(name + " ms", other.milliseconds);
            figures.emplace_back(name + " difference", std::abs(other.wall_power / native.wall_power - 1));
            for (const auto& [detail, value] : other.details)
                if (detail == "potential_iterations") figures.emplace_back(name + " iterations", value);
        }
        figures.emplace_back("speedup", best / native.milliseconds);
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
