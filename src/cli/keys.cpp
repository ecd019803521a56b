#include "run/keys.hpp"

#include <fmt/ranges.h>

#include "cli/commands.hpp"
#include "run/solver.hpp"

namespace flumen::cli {

void add_keys(CLI::App& program) {
    static struct {
        std::string solver;
        bool schema = false;
        bool markdown = false;
    } given;
    const Command command(program, "keys", "List every key with its unit, default and meaning");
    command.option("SOLVER", given.solver, "Default: all");
    command.flag("--schema", given.schema, "As JSON Schema, for editors");
    command.flag("--markdown", given.markdown, "As a page of the manual");
    command.does([] {
        if (given.schema && given.markdown) throw InputError("choose --schema or --markdown");
        std::vector<std::string> pages;
        for (const auto& solver : given.solver.empty() ? run::Solvers::names() : std::vector{given.solver}) {
            const auto schema = run::schema_of(solver);
            pages.push_back(given.schema ? schema.to_json_schema()
                                         : (given.markdown ? schema.to_markdown() : schema.to_text()));
        }
        if (given.schema && pages.size() > 1)
            fmt::print("{{\"anyOf\": [\n{}]}}\n", fmt::join(pages, ",\n"));
        else
            fmt::print("{}", fmt::join(pages, "\n"));
        return finished;
    });
}

}  // namespace flumen::cli
