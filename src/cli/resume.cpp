#include "cli/commands.hpp"
#include "run/folder.hpp"
#include "run/interruptions.hpp"
#include "run/job.hpp"

namespace flumen::cli {

void add_resume(CLI::App& program) {
    static struct {
        std::string folder;
        std::vector<std::string> overrides;
        std::string capture;
    } given;
    const Command command(program, "resume", "Go on from a run's newest sound checkpoint");
    command.required("DIR", given.folder, "The run folder");
    command.overrides(given.overrides);
    command.option("--capture", given.capture, "Save one launch for `flumen replay`: NAME[@STEP]");
    command.does([] {
        run::catch_stop_signals();
        return with_mpi([](comm::World& world) {
            const run::RunFolder folder(given.folder);
            if (!folder.holds_run())
                throw InputError("{}: holds no run to resume: {} is missing", given.folder, folder.history().string());
            return run::run_job(world, {.source = config::CaseSource::from_file(folder.case_file(), given.overrides),
                                        .folder = given.folder,
                                        .if_run_exists = run::JobRequest::IfRunExists::resume,
                                        .capture = given.capture});
        });
    });
}

}  // namespace flumen::cli
