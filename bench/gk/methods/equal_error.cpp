#include "equal_error.hpp"

#include "run/bench_case.hpp"
#include "solvers/gk/output/shown.hpp"

namespace flumen::gk {
namespace {

struct Outcome {
    double seconds;
    double steps;
    std::vector<std::vector<double>> changes;  // of the potential, and of each species' density and energy
};

Outcome run_to_end(const config::CaseSource& source, const std::string& velocity, const comm::Communicator& ranks) {
    Run run(run::with_overrides(source, {"velocity=" + velocity}), ranks);
    const auto shown = [&] { return find_shown_fields(run.solver.plasma(), run.solver.mesh(), false); };
    const auto first = shown();
    const double seconds = seconds_of(ranks, [&] {
        while (!run.simulation.has_ended()) run.simulation.step();
    });
    const auto last = shown();

    Outcome outcome{seconds, static_cast<double>(run.simulation.clock().step), {}};
    const std::size_t size = run.solver.mesh().view().size();
    const auto add_sum_of = [&](std::initializer_list<int> fields) {
        auto& change = outcome.changes.emplace_back(size);
        for (const int field : fields)
            for (std::size_t n = 0; n < size; ++n) change[n] += last[field * size + n] - first[field * size + n];
    };
    add_sum_of({0});
    for (int s = 0; s < std::ssize(run.solver.model().species); ++s) {
        const int density = shown_potentials + s * shown_moments;
        add_sum_of({density});
        add_sum_of({density + 2, density + 3});
    }
    return outcome;
}

/// The largest of the changes' errors, each relative to the change itself, in the root of the mean square.
double error_of(const Outcome& found, const Outcome& exact, const comm::Communicator& ranks) {
    double largest = 0;
    for (std::size_t field = 0; field < exact.changes.size(); ++field) {
        std::array<double, 2> squares{};
        for (std::size_t n = 0; n < exact.changes[field].size(); ++n) {
            squares[0] += std::pow(found.changes[field][n] - exact.changes[field][n], 2);
            squares[1] += std::pow(exact.changes[field][n], 2);
        }
        sum_on_host(ranks, squares);
        largest = std::max(largest, std::sqrt(squares[0] / squares[1]));
    }
    return largest;
}

}  // namespace

// If no rung of a ladder reaches the error, its last one counts.
Figures compare_at_equal_error(const config::CaseSource& source, const config::Section& bench,
                               const comm::Communicator& ranks) {
    const Outcome exact = run_to_end(source, bench.text("reference"), ranks);
    Figures figures;
    const auto seconds_to_reach_it = [&](const std::string& form) {
        double seconds = 0;
        int rung = 0;
        for (const std::string& velocity : bench.texts(form)) {
            const Outcome found = run_to_end(source, velocity, ranks);
            const double error = error_of(found, exact, ranks);
            const std::string name = fmt::format("{}_{}_", form, ++rung);
            seconds = found.seconds;
            figures.insert(figures.end(),
                           {{name + "error", error}, {name + "steps", found.steps}, {name + "seconds", seconds}});
            if (error <= bench.number("error")) break;
        }
        return seconds;
    };
    const double in_moments = seconds_to_reach_it("moments");
    const double on_grid = seconds_to_reach_it("grids");
    figures.emplace_back("speedup", on_grid / in_moments);
    return figures;
}

}  // namespace flumen::gk
