#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "io/hdf5.hpp"
#include "io/manifest.hpp"
#include "io/snapshot.hpp"
#include "run/folder.hpp"

namespace flumen::cli {
namespace {

using Json = nlohmann::ordered_json;
namespace fs = std::filesystem;

Json parse_object(const std::string& text, const fs::path& source) {
    Json json = Json::parse(text, nullptr, false);
    if (!json.is_object()) throw InputError("{}: damaged: not a JSON object", source.string());
    return json;
}

Json describe_run(const run::RunFolder& folder) {
    Json json{{"kind", "run"}};
    if (fs::exists(folder.summary())) json.update(parse_object(io::read_file(folder.summary()), folder.summary()));
    json["jobs"] = std::ranges::count(io::read_file(folder.history()), '\n');
    json["checkpoints"] = json["snapshots"] = Json::array();
    for (const auto& [step, path] : folder.checkpoints()) json["checkpoints"].push_back(step);
    for (const auto& [step, path] : folder.snapshots()) json["snapshots"].push_back(path.filename().string());
    return json;
}

Json describe_checkpoint(const fs::path& path) {
    const std::string text = io::Manifest::read_text(path);
    const auto manifest = io::Manifest::parse(text, path);
    manifest.verify(path);
    std::uintmax_t bytes = 0;
    for (const auto& file : manifest.files) bytes += file.bytes;
    return {{"kind", "checkpoint"},
            {"format", Json::parse(text)["format"]},
            {"solver", manifest.solver},
            {"written_by", manifest.written_by},
            {"step", manifest.step},
            {"time", manifest.time},
            {"bytes", bytes},
            {"sound", true},
            {"numbers", manifest.numbers}};
}

Json describe(const fs::path& path) {
    if (!fs::exists(path)) throw InputError("{}: no such file or folder", path.string());
    if (const run::RunFolder folder(path); folder.holds_run()) return describe_run(folder);
    if (fs::exists(io::Manifest::path_in(path)) || fs::exists(path / "state.bp")) return describe_checkpoint(path);
    const fs::path beside = path / io::description_file;
    return parse_object(
        fs::exists(beside) ? io::read_file(beside) : io::Hdf5File::read_text(path, io::description_dataset), path);
}

void print_members(const Json& object, const std::string& indent) {
    for (const auto& [key, value] : object.items()) {
        fmt::print("{}{}: {}\n", indent, key,
                   value.is_object() ? "" : (value.is_string() ? value.get<std::string>() : value.dump()));
        if (value.is_object()) print_members(value, indent + "  ");
    }
}

}  // namespace

void add_info(CLI::App& program) {
    static std::string path;
    static bool as_json = false;
    const Command command(program, "info", "Describe a run, a snapshot or a checkpoint");
    command.required("PATH", path, "The folder or file");
    command.flag("--json", as_json, "As JSON");
    command.does([] {
        const Json description = describe(path);
        as_json ? fmt::print("{}\n", description.dump(2)) : print_members(description, "");
        return finished;
    });
}

}  // namespace flumen::cli
