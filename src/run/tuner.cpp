// Launches are timed inside whole steps, and not in replays: which thread's cache holds the data decides many choices.
#include "run/tuner.hpp"

#include <algorithm>
#include <array>

#include "exec/device.hpp"
#include "exec/host.hpp"
#include "run/bench_case.hpp"
#include "run/plan.hpp"

namespace flumen::run {
namespace {

using exec::Tuning;
using KnobTimes = std::map<exec::Knob, exec::KnobTime>;

constexpr double trial_seconds = 0.5;
constexpr int rounds = 3;
// Smaller gains, of one launch and of whole steps, are taken for noise.
constexpr double launch_gain = 1.05;
constexpr double step_gain = 1.02;

Tuning joined(Tuning first, const Tuning& second) {
    first.insert(second.begin(), second.end());
    return first;
}

/// Each starts the case anew, so that all do the same work.
class Trials {
public:
    Trials(const config::CaseSource& source, std::int64_t steps, const comm::Communicator& ranks)
        : source_(source), ranks_(ranks), steps_(steps) {
        const auto plan = started({});
        Simulation& simulation = plan->simulation;
        const auto wants_more = [&] {
            const std::int64_t step = simulation.clock().step;
            return steps > 0 ? step < steps : step < 3 || simulation.stepping_seconds() < trial_seconds;
        };
        while (!simulation.has_ended() && wants_more()) simulation.step();
        steps_ = simulation.clock().step;
        if (steps_ == 0) throw InputError("{}: takes no steps, so there is nothing to tune", source.name);
        usual_state_ = state_of(simulation);
    }

    std::int64_t steps() const { return steps_; }

    KnobTimes launch_times(const Tuning& tuning) const {
        const auto plan = started(tuning);
        exec::start_timing_knobs();
        take_steps(plan->simulation);
        return exec::stop_timing_knobs();
    }

    double seconds(const Tuning& tuning) const {
        const auto plan = started(tuning);
        const double began = exec::wall_clock();
        take_steps(plan->simulation);
        return exec::wall_clock() - began;
    }

    bool keeps_the_result(const Tuning& tuning) const {
        const auto plan = started(tuning);
        take_steps(plan->simulation);
        return state_of(plan->simulation) == usual_state_;
    }

private:
    std::unique_ptr<Plan> started(const Tuning& tuning) const {
        exec::use_tuning(tuning);
        auto plan = std::make_unique<Plan>(source_);
        plan->simulation.start(ranks_);
        exec::synchronize();
        return plan;
    }

    void take_steps(Simulation& simulation) const {
        while (simulation.clock().step < steps_ && !simulation.has_ended()) simulation.step();
        exec::synchronize();
    }

    /// The numbers and the checksums of a checkpoint.
    std::string state_of(Simulation& simulation) const {
        const ScratchFolder scratch(ranks_);
        io::CheckpointWriter checkpoint(scratch / "state", ranks_);
        simulation.save(checkpoint);
        checkpoint.commit();
        std::erase_if(checkpoint.manifest().files,
                      [](const auto& file) { return !file.name.starts_with("state.bp/data."); });
        return checkpoint.manifest().to_json();
    }

    const config::CaseSource& source_;
    comm::Communicator ranks_;
    std::int64_t steps_;
    std::string usual_state_;
};

/// Those of `changes` that speed their own launches up, on top of `best`.
Tuning faster_changes(const Trials& trials, const Tuning& best, Tuning changes) {
    const std::array tunings{best, joined(changes, best)};
    std::array<std::map<exec::Knob, double>, 2> least;
    for (int round = 0; round < rounds; ++round)
        for (std::size_t which = 0; which < 2; ++which)
            for (const auto& [knob, time] : trials.launch_times(tunings[which])) {
                double& seconds = least[which].try_emplace(knob, time.seconds).first->second;
                seconds = std::min(seconds, time.seconds);
            }
    std::erase_if(changes, [&](const auto& change) {
        return !least[1].contains(change.first) || least[0][change.first] <= launch_gain * least[1][change.first];
    });
    return changes;
}

/// Moves each of `changes` to the winners or to the rejected.
void adopt(const Trials& trials, const Tuning& changes, TuningReport& report) {
    if (changes.empty()) return;
    if (trials.keeps_the_result(joined(changes, report.winners))) {
        report.winners = joined(changes, report.winners);
    } else if (changes.size() == 1) {
        report.rejected = joined(changes, report.rejected);
    } else {
        const auto middle = std::next(changes.begin(), std::ssize(changes) / 2);
        adopt(trials, {changes.begin(), middle}, report);
        adopt(trials, {middle, changes.end()}, report);
    }
}

/// The winners stay only if whole steps are faster with them, in all rounds but one.
void confirm(const Trials& trials, TuningReport& report) {
    std::array<double, rounds + 2> usual{};
    std::array<double, rounds + 2> tuned{};
    std::size_t wins = 0;
    for (std::size_t round = 0; round < usual.size(); ++round) {
        usual[round] = trials.seconds({});
        tuned[round] = report.winners.empty() ? usual[round] : trials.seconds(report.winners);
        wins += usual[round] > step_gain * tuned[round] ? 1 : 0;
    }
    report.usual_seconds = std::ranges::min(usual);
    report.tuned_seconds = std::ranges::min(tuned);
    if (wins + 1 >= usual.size() && report.tuned_seconds < report.usual_seconds) return;
    report.winners.clear();
    report.tuned_seconds = report.usual_seconds;
}

}  // namespace

TuningReport tune(const config::CaseSource& source, std::int64_t steps, const comm::Communicator& ranks) {
    const Trials trials(source, steps, ranks);
    if (!trials.keeps_the_result({}))
        throw RunError("{}: two runs differ in their bits, so no change to it can be checked", source.name);
    TuningReport report;
    report.steps = trials.steps();

    // A trial turns all knobs of one kind at once.
    std::map<std::pair<std::string, std::size_t>, Tuning> candidates;
    for (const auto& [knob, time] : trials.launch_times({})) {
        report.tried.push_back(knob);
        for (std::size_t n = 1; n < time.options.size(); ++n)
            if (time.options[n] != time.options[0]) candidates[{knob.what, n}][knob] = time.options[n];
    }
    for (const auto& [kind, changes] : candidates)
        adopt(trials, faster_changes(trials, report.winners, changes), report);
    confirm(trials, report);
    return report;
}

}  // namespace flumen::run
