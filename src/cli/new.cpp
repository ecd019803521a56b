#include "cli/catalogue.hpp"
#include "cli/commands.hpp"
#include "io/files.hpp"

namespace flumen::cli {
namespace {

void copy_example(const Catalogue& examples, const std::string& name) {
    const auto data = examples.files_of(name);
    std::map<io::fs::path, std::string_view> files(data.begin(), data.end());
    files[io::fs::path(name + ".toml").filename()] = examples.cases().at(name);
    io::write_new_files(files);
    for (const auto& [file, content] : files) fmt::print("Wrote {}\n", file.string());
}

}  // namespace

void add_new(CLI::App& program) {
    static std::string example;
    const Command command(program, "new", "List the examples, or copy one here with its data");
    command.option("EXAMPLE", example, "Such as amr/sedov");
    command.does([] {
        const Catalogue examples("examples");
        if (example.empty()) {
            for (const auto& [name, text] : examples.cases()) fmt::print("{:<24}{}\n", name, Catalogue::title(text));
        } else {
            copy_example(examples, examples.full_name(example));
        }
        return finished;
    });
}

}  // namespace flumen::cli
