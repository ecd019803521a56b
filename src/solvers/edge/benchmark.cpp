// Whole steps of developed turbulence, from one state, with the native solvers and with PETSc's.
#include <algorithm>
#include <cmath>
#include <deque>

#include "exec/counters.hpp"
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

    double integral(const std::string& name) {
        const auto names = simulation_.solver().integral_names();
        const auto found = std::ranges::find(names, name);
        return found == names.end() ? 0 : simulation_.solver().integrals()[found - names.begin()];
    }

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

        const auto baselines =
            linalg::SystemSolver::available_methods().size() > 1 ? bench.texts("baselines") : Overrides{};
        std::deque<Contender> all;
        Contender& native = all.emplace_back(source, "", state, ranks);
        for (const std::string& choice : baselines) all.emplace_back(source, choice, state, ranks);
        if (!baselines.empty()) all.emplace_back(source, "solvers.tolerance=1e-11", state, ranks);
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
