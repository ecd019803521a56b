// What the benchmarks of gk share: their keys, a started case and a stopwatch.
#pragma once

#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "run/comparison.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"
#include "solvers/gk/solver.hpp"

namespace flumen::gk {

using Figures = run::Comparison::Figures;

inline config::Schema schema_with_bench_keys(const std::string& solver) {
    using config::Type;
    auto schema = run::schema_of(solver);
    schema.add({{.path = "bench.kind",
                 .type = Type::choice,
                 .help = "What is timed.",
                 .choices = {"steps", "checkpoint", "mesh", "equal_error"}},
                {.path = "bench.error", .help = "That which both forms must reach.", .range = config::positive},
                {.path = "bench.reference", .type = Type::text, .help = "The table [velocity] that they are held to."},
                {.path = "bench.moments",
                 .type = Type::text,
                 .help = "Such tables, cheapest first.",
                 .shape = config::Shape::list},
                {.path = "bench.grids", .type = Type::text, .help = "Likewise.", .shape = config::Shape::list},
                {.path = "bench.on_cpu",
                 .type = Type::text,
                 .help = "Overrides for a CPU.",
                 .fallback = "[]",
                 .shape = config::Shape::list},
                {.path = "bench.plain",
                 .type = Type::flag,
                 .help = "Also times the plain path, on one rank.",
                 .fallback = "true"},
                {.path = "bench.repeats",
                 .type = Type::integer,
                 .help = "The fastest of so many counts.",
                 .fallback = "3",
                 .range = {1, 1000}}});
    return schema;
}

template <class Work>
double seconds_of(const comm::Communicator& ranks, const Work& work) {
    ranks.barrier();
    const double began = exec::wall_clock();
    work();
    exec::synchronize();
    return ranks.max(exec::wall_clock() - began);
}

struct Run {
    Run(const config::CaseSource& source, const comm::Communicator& ranks)
        : settings(source, schema_with_bench_keys),
          simulation(settings),
          solver(dynamic_cast<Gyrokinetics&>(simulation.solver())),
          repeats(settings.table("bench").integer("repeats")) {
        simulation.start(ranks);
    }

    config::Case settings;
    run::Simulation simulation;
    Gyrokinetics& solver;
    std::int64_t repeats;
};

}  // namespace flumen::gk
