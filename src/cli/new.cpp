#include "cli/catalogue.hpp"
#include "cli/commands.hpp"
#include "io/files.hpp"

namespace flumen::cli {
namespace {

void copy_example(const std::string& name, const std::string& text) {
    const io::fs::path source = "examples/" + name + ".toml";
    std::map<std::string, std::string_view> files{{source.filename().string(), text}};
    for (const auto& [path, content] : run::embedded_files()) {
        const std::string beside = io::fs::path(path).lexically_relative(source.parent_path()).string();
        if (!beside.starts_with("..") && text.find("file = \"" + beside + "\"") != std::string::npos)
            files[beside] = content;
    }
    for (const auto& [file, content] : files)
        if (io::fs::exists(file) && io::read_file(file) != content)
            throw InputError("{}: exists already, and is left as it is", file);
    for (const auto& [file, content] : files) {
        io::write_file(file, content);
        fmt::print("Wrote {}\n", file);
    }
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
            const auto name = examples.full_name(example);
            copy_example(name, examples.cases().at(name));
        }
        return finished;
    });
}

}  // namespace flumen::cli
