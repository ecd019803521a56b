#include <fstream>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "config/text.hpp"
#include "io/hdf5.hpp"
#include "io/manifest.hpp"
#include "io/snapshot.hpp"
#include "run/folder.hpp"
#include "tokamak/equilibrium.hpp"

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
    json.erase("units");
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

Json describe_equilibrium(const fs::path& path) {
    const auto file = tokamak::Geqdsk::read(config::read_text(path), path.string());
    const tokamak::Equilibrium equilibrium(file, path.string());
    const auto pair = [](tokamak::Point point) { return Json::array({point.r, point.z}); };
    // On the file's own scale of flux, so that it compares with the file's q.
    const double level95 = std::min(0.95 * equilibrium.stated_boundary_level(), 0.99);
    Json x_points = Json::array();
    Json levels = Json::array();
    for (const auto& x_point : equilibrium.x_points()) {
        x_points.push_back(pair(x_point.at));
        levels.push_back(x_point.level);
    }
    return {{"kind", "equilibrium"},
            {"grid", {file.columns, file.rows}},
            {"axis", pair(equilibrium.axis())},
            {"x_points", x_points},
            {"x_point_levels", levels},
            {"limited", equilibrium.is_limited()},
            {"boundary_point", pair(equilibrium.boundary_point())},
            {"q95", equilibrium.q(level95)},
            {"volume95", equilibrium.volume(level95)},
            {"current", equilibrium.current()},
            {"field_on_axis", equilibrium.f(0) / equilibrium.axis().r},
            {"psi_unit", equilibrium.file_is_in_webers() ? "Wb" : "Wb/rad"},
            {"assumed", "phi runs anticlockwise, seen from above"},
            {"ion_grad_b_drift", equilibrium.ion_drift_direction() > 0 ? "up" : "down"}};
}

/// G-EQDSK files have no customary suffix, but they are the only text that this command reads.
bool is_text(const fs::path& path) {
    std::string start(64, ' ');
    std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
    return fs::is_regular_file(path) && start.find('\0') == std::string::npos;
}

Json describe(const fs::path& path) {
    if (!fs::exists(path)) throw InputError("{}: no such file or folder", path.string());
    if (const run::RunFolder folder(path); folder.holds_run()) return describe_run(folder);
    const fs::path beside = path / io::description_file;
    if (!fs::exists(beside) && (fs::exists(io::Manifest::path_in(path)) || fs::exists(path / "state.bp")))
        return describe_checkpoint(path);
    if (is_text(path)) return describe_equilibrium(path);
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
    const Command command(program, "info", "Describe a run, a snapshot, a checkpoint or a G-EQDSK file");
    command.required("PATH", path, "The folder or file");
    command.flag("--json", as_json, "As JSON");
    command.does([] {
        const Json description = describe(path);
        as_json ? fmt::print("{}\n", description.dump(2)) : print_members(description, "");
        return finished;
    });
}

}  // namespace flumen::cli
