#include "run/simulation.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "config/text.hpp"
#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "run/build_info.hpp"
#include "run/converging.hpp"

namespace flumen::run {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();
constexpr std::int64_t no_last_step = std::numeric_limits<std::int64_t>::max();

/// A step this much shorter than the longest so far has collapsed. Twenty levels of refinement account for 1e-6.
constexpr double collapse_ratio = 1e-10;

/// Null for a solver that follows time.
const Converging* converging(const Solver& solver) {
    const auto* found = dynamic_cast<const Converging*>(&solver);
    return found != nullptr && found->seeks_steady_state() ? found : nullptr;
}

}  // namespace

Simulation::Simulation(config::Case& settings)
    : settings_(settings), solver_(Solvers::make(settings.solver())->make(settings)) {
    end_time_ = max_dt_ = never;
    last_step_ = no_last_step;
    if (converging(*solver_) != nullptr) return;
    const auto time = settings.table("time");
    if (!time.has("end") && !time.has("steps") && !time.has("wall_limit"))
        time.refuse("end", "is missing: give it, time.steps or time.wall_limit");
    if (time.has("end")) end_time_ = time.number("end");
    if (time.has("steps")) last_step_ = time.integer("steps");
    if (time.has("max_dt")) max_dt_ = time.number("max_dt");
    if (time.has("start")) start_time_ = clock_.time = time.number("start");  // a key of the solvers that need it
    if (end_time_ < start_time_) time.refuse("end", "lies before time.start");
}

void Simulation::require_room(int ranks, double available) const {
    const Estimate estimate = solver_->estimate(ranks);
    if (estimate.memory_per_rank > available)
        throw InputError(
            "{}: the mesh is too large for memory: {:.3g} cells need {} on each of {} rank(s), which have {}. Take a "
            "smaller mesh, or more nodes or GPUs.",
            estimate.size_key, estimate.cells, config::format_bytes(estimate.memory_per_rank), ranks,
            config::format_bytes(available));
}

void Simulation::begin(const comm::Communicator& ranks, const std::function<void()>& set_state) {
    const exec::Phase phase("setup");
    ranks.together([&] { require_room(ranks.size(), static_cast<double>(exec::memory_budget())); });
    try {
        set_state();
    } catch (const exec::OutOfMemory& error) {
        throw InputError("{}: the mesh is too large for memory: {}. Take a smaller mesh, or more nodes or GPUs.",
                         solver_->estimate(ranks.size()).size_key, error.what());
    }
    solver_->time_step(clock_);  // finds bad boundary values before anything is written
}

void Simulation::start(const comm::Communicator& ranks) {
    begin(ranks, [&] { solver_->start(ranks); });
}

void Simulation::require_same_solver(const io::CheckpointReader& checkpoint) const {
    if (checkpoint.manifest().solver != settings_.solver())
        throw InputError("{}: written by the solver {}, not {}", checkpoint.path().string(),
                         checkpoint.manifest().solver, settings_.solver());
}

void Simulation::require_resumable(const io::CheckpointReader& checkpoint) const {
    require_same_solver(checkpoint);
    auto stored = checkpoint.manifest().fixed_keys;
    auto wanted = settings_.fixed_values();
    for (const auto& [key, value] : stored) wanted.try_emplace(key, "nothing");
    for (const auto& [key, value] : wanted) {
        // Only a repeated entry, whose key holds its number, can be new. Any other key came with a later release.
        const bool is_entry = std::ranges::count(key, '.') > 1;
        const std::string& before = stored.try_emplace(key, is_entry ? "nothing" : value).first->second;
        if (before != value)
            throw InputError(
                "{}: {} cannot change in a resumed run: it was {}, and would be {}. Start a new run from this one with "
                "--from.",
                checkpoint.path().string(), key, before, value);
    }
}

void Simulation::resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) {
    clock_ = {checkpoint.manifest().step, checkpoint.manifest().time, checkpoint.number("dt")};
    start_time_ = checkpoint.number("start_time");
    longest_dt_ = checkpoint.number("longest_dt");
    begin(ranks, [&] { solver_->resume(ranks, checkpoint); });
    if (const auto* search = converging(*solver_); search != nullptr && search->has_converged())
        last_step_ = clock_.step;
}

void Simulation::start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) {
    require_same_solver(checkpoint);
    start_time_ = clock_.time = checkpoint.manifest().time;
    if (end_time_ < start_time_)
        settings_.table("time").refuse("end", fmt::format("lies before the time of {}, {}, from which the run goes on",
                                                          checkpoint.path().string(), start_time_));
    begin(ranks, [&] { solver_->start_from(ranks, checkpoint); });
}

void Simulation::step() {
    const double began = exec::wall_clock();
    if (const auto* search = converging(*solver_)) {
        cell_updates_ += static_cast<double>(solver_->cells());
        solver_->advance(clock_, 0);
        ++clock_.step;
        if (search->has_converged()) last_step_ = clock_.step;
        stepping_seconds_ += exec::wall_clock() - began;
        return;
    }
    const double stable = solver_->time_step(clock_);
    double dt = std::min(stable, max_dt_);
    if (!(stable > collapse_ratio * longest_dt_) || clock_.time + dt == clock_.time)
        throw RunError("the time step has collapsed from {:.3g} to {:.3g} {}", longest_dt_, dt,
                       solver_->time_step_limit());
    longest_dt_ = std::max(longest_dt_, dt);

    // The last two steps share what is left, so that neither is a sliver.
    const double left = end_time_ - clock_.time;
    const bool is_last = left <= dt * (1 + 1e-9);
    dt = is_last ? left : std::min(dt, left < 2 * dt * (1 - 1e-9) ? left / 2 : dt);

    cell_updates_ += static_cast<double>(solver_->cells());
    solver_->advance(clock_, dt);
    clock_ = {clock_.step + 1, is_last ? end_time_ : clock_.time + dt, dt};
    stepping_seconds_ += exec::wall_clock() - began;
}

std::optional<double> Simulation::progress() const {
    if (end_time_ == never && last_step_ == no_last_step) return std::nullopt;
    if (has_ended()) return 1;
    return std::max((clock_.time - start_time_) / (end_time_ - start_time_),
                    static_cast<double>(clock_.step) / static_cast<double>(last_step_));
}

void Simulation::save(io::CheckpointWriter& checkpoint) {
    io::Manifest& manifest = checkpoint.manifest();
    manifest.solver = settings_.solver();
    manifest.written_by = program_name();
    manifest.step = clock_.step;
    manifest.time = clock_.time;
    manifest.numbers = {{"dt", clock_.dt}, {"start_time", start_time_}, {"longest_dt", longest_dt_}};
    manifest.fixed_keys = settings_.fixed_values();
    solver_->save(checkpoint);
}

}  // namespace flumen::run
