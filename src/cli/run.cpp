#include "cli/commands.hpp"
#include "run/interruptions.hpp"
#include "run/job.hpp"

namespace flumen::cli {

void add_run(CLI::App& program) {
    static struct {
        std::string file;
        std::vector<std::string> overrides;
        std::string out;
        std::string from;
        std::string capture;
        bool force = false;
        bool go_on = false;
    } given;
    const Command command(program, "run", "Run a case");
    command.required("CASE", given.file, "The case file");
    command.overrides(given.overrides);
    command.option("--out", given.out, "The run folder; default: runs/ and the case's name");
    command.flag("--force", given.force, "Replace the results of a run that is there");
    command.flag("--continue", given.go_on, "Start, or resume, or do nothing if the run is finished");
    command.option("--from", given.from, "Start from another run's checkpoint: DIR[@STEP]");
    command.option("--capture", given.capture, "Save one launch for `flumen replay`: NAME[@STEP]");
    command.does([] {
        run::catch_stop_signals();
        return with_mpi([](comm::World& world) {
            using IfRunExists = run::JobRequest::IfRunExists;
            if (given.force && given.go_on)
                throw InputError("--force replaces a run and --continue goes on with it; choose one");
            const io::fs::path file = given.file;
            return run::run_job(
                world, {.source = config::CaseSource::from_file(file, given.overrides),
                        .folder = given.out.empty() ? "runs" / file.stem() : io::fs::path(given.out),
                        .if_run_exists = given.force ? IfRunExists::replace
                                                     : (given.go_on ? IfRunExists::resume : IfRunExists::refuse),
                        .from = given.from,
                        .capture = given.capture});
        });
    });
}

}  // namespace flumen::cli
