#include "cli/commands.hpp"
#include "run/folder.hpp"
#include "run/interruptions.hpp"
#include "run/job.hpp"
#include "run/restart.hpp"

namespace flumen::cli {

void add_resume(CLI::App& program) {
    static struct {
        std::string folder;
        std::vector<std::string> overrides;
        std::string capture;
    } given;
    const Command command(program, "resume", "Go on from a run's newest sound checkpoint");
    command.required("DIR", given.folder, "The run folder; DIR@STEP goes back to an older checkpoint");
    command.overrides(given.overrides);
    command.option("--capture", given.capture, "Save one launch for `flumen replay`: NAME[@STEP]");
    command.does([] {
        run::catch_stop_signals();
        return with_mpi([](comm::World& world) {
            const auto [path, step] = run::folder_and_step(given.folder);
            const run::RunFolder folder(path);
            if (!folder.holds_run())
                throw InputError("{}: holds no run to resume: {} is missing", path, folder.history().string());
            return run::run_job(world, {.source = config::CaseSource::from_file(folder.case_file(), given.overrides),
                                        .folder = path,
                                        .if_run_exists = run::JobRequest::IfRunExists::resume,
                                        .step = step,
                                        .capture = given.capture});
        });
    });
}

}  // namespace flumen::cli
