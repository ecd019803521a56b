#include "cli/looking.hpp"
#include "config/text.hpp"
#include "report/report.hpp"

namespace flumen::cli {

void add_plot(CLI::App& program) {
    static std::string folder;
    static std::string out;
    const Command command(program, "plot", "Write one HTML page with the main pictures of a run, finished or not");
    command.required("DIR", folder, "The run folder");
    command.option("-o,--out", out, "Default: report.html in the run folder");
    command.does([] {
        const analysis::Run run(folder);
        const auto path = out.empty() ? run.folder() / "report.html" : std::filesystem::path(out);
        if (config::lower_case(path.extension().string()) != ".html")
            throw InputError("{}: the name must end in .html", path.string());
        write_picture(path, report::report_on(run));
        return finished;
    });
}

}  // namespace flumen::cli
