#include <fmt/ranges.h>

#include <regex>

#include "cli/commands.hpp"
#include "config/text.hpp"
#include "io/files.hpp"
#include "run/plan.hpp"

namespace flumen::cli {
namespace {

namespace fs = std::filesystem;

run::ImportedCase convert(const fs::path& file, const std::string& prefix) {
    config::read_text(file);  // says so if it cannot be read
    for (const auto& name : run::Importers::names())
        if (const auto importer = run::Importers::make(name); importer->recognises(file))
            return importer->convert(file, prefix);
    throw InputError("{}: not an input that this build imports; it knows: {}", file.string(),
                     fmt::join(run::Importers::names(), ", "));
}

/// Reads the new case as a run would, and blames any error on the lines that it came from.
void check(const run::ImportedCase& imported) {
    try {
        run::Plan({imported.text, "<case>", "", {}, imported.side_files});
    } catch (const InputError& error) {
        std::string message = error.what();
        const std::regex place(R"(<case>(?::(\d+))?:)");
        for (std::smatch match; std::regex_search(message, match, place);)
            message = match.prefix().str() + imported.origins.at(match[1].matched ? std::stoul(match[1]) - 1 : 0) +
                      ":" + match.suffix().str();
        throw InputError("{}", message);
    }
}

}  // namespace

void add_import(CLI::App& program) {
    static struct {
        std::string file;
        std::string case_file;
    } given;
    const Command command(program, "import", "Convert another code's input to a case");
    command.required("FILE", given.file, "Such as lesgo.conf");
    command.option("-o,--out", given.case_file, "The case to write; default: the file's name with .toml, here");
    command.does([] {
        const fs::path target = given.case_file.empty() ? fs::path(given.file).filename().replace_extension(".toml")
                                                        : fs::path(given.case_file);
        const auto imported = convert(given.file, target.stem().string() + "_");
        check(imported);
        std::map<fs::path, std::string_view> files{{target, imported.text}};
        for (const auto& [name, content] : imported.side_files) files[target.parent_path() / name] = content;
        for (const auto& note : imported.notes) fmt::print("{}\n", note);
        io::write_new_files(files);
        for (const auto& [path, content] : files) fmt::print("Wrote {}\n", path.string());
        return finished;
    });
}

}  // namespace flumen::cli
