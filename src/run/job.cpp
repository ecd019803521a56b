#include "run/job.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "config/text.hpp"
#include "exec/host.hpp"
#include "exec/replay.hpp"
#include "exec/timers.hpp"
#include "run/build_info.hpp"
#include "run/interruptions.hpp"
#include "run/recorder.hpp"
#include "run/records.hpp"
#include "run/restart.hpp"
#include "run/tuning_cache.hpp"

namespace flumen::run {
namespace {

using IfRunExists = JobRequest::IfRunExists;

bool lies_in(const fs::path& inner, const fs::path& outer) {
    const fs::path step = fs::weakly_canonical(inner).lexically_relative(fs::weakly_canonical(outer));
    return !step.empty() && *step.begin() != "..";
}

class Job {
public:
    Job(comm::World& world, const JobRequest& request)
        : world_(world),
          ranks_(world.ranks()),
          request_(request),
          plan_(request.source),
          simulation_(plan_.simulation),
          folder_(request.folder),
          log_(ranks_.is_root()) {}

    ExitStatus run() {
        bool resumes = false;
        ranks_.on_root([&] { resumes = claim_existing_folder(); });
        resumes = ranks_.any(resumes);
        world_.select_device();
        machine_ = {exec::device_name(), ranks_.size(), comm::thread_count()};
        log_.line(fmt::format("{}, solver {}: {} rank(s) with {} thread(s) each, on {}", program_name(),
                              plan_.settings.solver(), machine_.ranks, machine_.threads, devices()));
        const CachedTuning cached = load_tuning(ranks_);
        exec::use_tuning(cached.tuning);
        if (!cached.note.empty()) log_.line(cached.note);
        if (!(resumes ? resume() : start_anew())) return finished;

        Recorder recorder(world_, plan_, folder_, log_);
        try {
            const char* stop = take_steps(recorder);
            report(stop);
            return stop != nullptr ? stopped : finished;
        } catch (const std::exception& error) {
            throw explained(error, recorder.last_checkpoint());
        }
    }

private:
    /// True if the job is to go on with a run that is there.
    bool claim_existing_folder() {
        folder_.refuse_foreign_files();
        if (!folder_.holds_run()) return false;
        folder_.lock();
        if (request_.if_run_exists == IfRunExists::refuse)
            throw InputError(
                "{}: holds a run already. Go on with it (--continue), replace it (--force), or choose another --out.",
                folder_.path().string());
        return request_.if_run_exists == IfRunExists::resume;
    }

    std::string devices() const {
        auto names = config::split(ranks_.join_on_root(machine_.device + "\n"), '\n');
        std::erase(names, "");
        std::ranges::sort(names);
        names.erase(std::ranges::unique(names).begin(), names.end());
        return fmt::format("{}", fmt::join(names, ", "));
    }

    /// Returns the parent's checkpoint, if there is one.
    fs::path start_simulation(const std::string& from) {
        if (from.empty()) {
            simulation_.start(ranks_);
            return {};
        }
        const auto parent = open_parent(from, ranks_, log_);
        if (lies_in(parent->path(), folder_.path() / "checkpoints") ||
            lies_in(parent->path(), folder_.path() / "superseded"))
            throw InputError("--from {}: the new run would replace its parent; choose another --out", from);
        simulation_.start_from(ranks_, *parent);
        log_.line(fmt::format("Starting from {}", parent->path().string()));
        return parent->path();
    }

    /// The folder is touched only once the state stands, so bad input loses nothing.
    bool start_anew() {
        const fs::path parent = start_simulation(request_.from);
        ranks_.on_root([&] {
            folder_.lock();
            if (claim_existing_folder())
                throw InputError("{}: another job has just started a run here", folder_.path().string());
            folder_.clear();
        });
        open_folder(parent);
        return true;
    }

    /// False if the run is finished already.
    bool resume() {
        if (const auto checkpoint = open_checkpoint(folder_, request_.step, ranks_, log_)) {
            const io::Manifest& manifest = checkpoint->manifest();
            simulation_.require_resumable(*checkpoint);
            const bool was_finished = ranks_.any(ranks_.is_root() && recorded_status(folder_) == "finished" &&
                                                 folder_.checkpoints().rbegin()->first == manifest.step);
            if (was_finished && simulation_.has_ended_at(manifest.step, manifest.time)) {
                log_.line(fmt::format("{} is finished, at step {}, t = {:.6g}", folder_.path().string(), manifest.step,
                                      manifest.time));
                return false;
            }
            simulation_.resume(ranks_, *checkpoint);
            from_own_checkpoint_ = true;
            log_.line(fmt::format("Resuming from {}", checkpoint->path().string()));
            open_folder({});
        } else {
            log_.line("The run has no checkpoint yet, so it starts again");
            open_folder(start_simulation(ranks_.broadcast(ranks_.is_root() ? recorded_parent(folder_).string() : "")));
        }
        return true;
    }

    void open_folder(const fs::path& parent) {
        ranks_.on_root([&] {
            folder_.write_case(plan_.settings);
            append_history(folder_, plan_.settings, machine_, simulation_.clock().step, parent);
            write_summary(folder_, plan_.settings.solver(), machine_, summary("running", ""));
            log_.open(folder_.log());
        });
        starts_from_parent_ = !parent.empty();
        log_.line(fmt::format("{} cells; writing to {}", simulation_.solver().cells(), folder_.path().string()));
    }

    /// Returns the reason for a stop, or null at the end of the run.
    const char* take_steps(Recorder& recorder) {
        const Estimate estimate = simulation_.solver().estimate(ranks_.size());
        const double checkpoint_bytes =
            estimate.checkpoint_size / estimate.cells * static_cast<double>(simulation_.solver().cells());
        Interruptions interruptions(folder_.stop_file(), plan_.wall_limit, plan_.checkpoint_seconds, checkpoint_bytes);
        const auto checkpoint = [&] {
            const double began = exec::wall_clock();
            recorder.checkpoint();
            interruptions.checkpoint_took(exec::wall_clock() - began);
        };

        recorder.begin(from_own_checkpoint_);
        if (starts_from_parent_) checkpoint();  // so that the run no longer needs its parent
        const char* stop = nullptr;
        while (!simulation_.has_ended() && stop == nullptr) {
            const double time_before = simulation_.clock().time;
            step();
            recorder.after_step(time_before);
            log_.progress(simulation_);
            if (simulation_.has_ended()) break;
            const auto request = interruptions.poll(ranks_);
            stop = request.stop;
            const bool due = request.checkpoint ||
                             (plan_.checkpoint_steps > 0 && simulation_.clock().step % plan_.checkpoint_steps == 0);
            if (due && stop == nullptr) checkpoint();
        }
        recorder.end();
        if (!capture_.first.empty() && stop == nullptr)
            log_.line(fmt::format("Nothing was captured: the run ended before step {}", capture_.second.value_or(1)));
        return stop;
    }

    void step() {
        const std::int64_t number = simulation_.clock().step + 1;
        if (capture_.first.empty() || number < capture_.second.value_or(0)) return simulation_.step();

        const std::string launch = std::exchange(capture_.first, "");
        const fs::path file = folder_.capture(launch, number);
        ranks_.on_root([&] {
            fs::create_directories(file.parent_path());
            exec::arm_capture(launch, file);
        });
        simulation_.step();
        ranks_.on_root([&] {
            if (exec::capture_is_pending())
                throw InputError("--capture: this step had no launch \"{}\"{}", launch,
                                 config::suggestion_or_list(launch, exec::names_seen_while_armed()));
        });
        log_.line(fmt::format("Captured {}", file.string()));
    }

    Summary summary(const std::string& status, const std::string& reason) const {
        const Solver& solver = simulation_.solver();
        std::map<std::string, std::string> units;
        for (const auto& fields : {solver.fields(), solver.probe_fields()})
            for (const auto& field : fields) units[field.name] = field.unit;
        return {status, reason, simulation_.clock(), solver.cells(), simulation_.updates_per_second(), 0, {},
                {},     units};
    }

    void report(const char* stop) {
        Summary end = summary(stop != nullptr ? "stopped" : "finished", stop != nullptr ? stop : "");
        end.peak_memory_bytes = ranks_.max(static_cast<double>(exec::peak_memory()));
        end.phases = exec::take_phase_seconds();
        end.results = simulation_.solver().results();
        ranks_.on_root([&] { write_summary(folder_, plan_.settings.solver(), machine_, end); });

        log_.line(fmt::format("{} at step {}, t = {:.6g}: {} cells, {:.4g} million updates a second, peak memory {}",
                              stop != nullptr ? fmt::format("Stopped by {}, with a checkpoint,", stop) : "Finished",
                              end.clock.step, end.clock.time, end.cells, end.updates_per_second / 1e6,
                              config::format_bytes(end.peak_memory_bytes)));
        std::vector<std::string> phases;
        phases.reserve(end.phases.size());
        for (const auto& [name, seconds] : end.phases) phases.push_back(name + " " + format_duration(seconds));
        log_.line(fmt::format("Time: {}", fmt::join(phases, ", ")));
        std::vector<std::string> results;
        results.reserve(end.results.size());
        for (const auto& [name, value] : end.results) results.push_back(fmt::format("{} {:.7g}", name, value));
        if (!results.empty()) log_.line(fmt::format("Results: {}", fmt::join(results, ", ")));
    }

    /// Adds where the run stood, and records the failure if the disk allows.
    Error explained(const std::exception& error, std::optional<std::int64_t> last_checkpoint) {
        const auto* known = dynamic_cast<const Error*>(&error);
        const bool outgrown = dynamic_cast<const exec::OutOfMemory*>(&error) != nullptr;
        const bool is_alone = !world_.all_failed();
        const std::string cause = (is_alone ? fmt::format("on rank {}, ", ranks_.rank()) : "") + error.what();
        const std::string text =
            fmt::format("step {}, t = {:.6g}: {}{}{} {}", simulation_.clock().step, simulation_.clock().time,
                        outgrown ? "the mesh has outgrown memory: " : "", cause,
                        cause.ends_with('.') || cause.ends_with('?') ? "" : ".",
                        last_checkpoint ? fmt::format("Last checkpoint: step {}.", *last_checkpoint)
                                        : "There is no checkpoint yet.");
        if (ranks_.is_root() || is_alone) record_failure(text);
        return {known != nullptr ? known->status() : failed, text};
    }

    void record_failure(const std::string& text) const {
        try {
            folder_.remove_unfinished_checkpoints();  // they may be what has filled the disk
            add_error_to_log(folder_.log(), text);
            write_summary(folder_, plan_.settings.solver(), machine_, summary("failed", text));
        } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the first error is the one to report
        }
    }

    comm::World& world_;
    comm::Communicator ranks_;
    const JobRequest& request_;
    Plan plan_;
    Simulation& simulation_;
    RunFolder folder_;
    Log log_;
    Machine machine_;
    bool from_own_checkpoint_ = false;
    bool starts_from_parent_ = false;
    std::pair<std::string, std::optional<std::int64_t>> capture_ = split_at_step(request_.capture);
};

}  // namespace

ExitStatus run_job(comm::World& world, const JobRequest& request) { return Job(world, request).run(); }

}  // namespace flumen::run
