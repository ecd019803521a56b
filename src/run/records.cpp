#include "run/records.hpp"

#include <fmt/chrono.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "io/hdf5.hpp"
#include "run/build_info.hpp"

namespace flumen::run {
namespace {

using Json = nlohmann::ordered_json;

Json provenance(const Machine& machine) {
    return {{"version", version},
            {"commit", commit},
            {"device", machine.device},
            {"ranks", machine.ranks},
            {"threads", machine.threads}};
}

std::string mpi_version() {
    std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int length = 0;
    MPI_Get_library_version(text.data(), &length);
    return text.substr(0, text.find_first_of(std::string(",\n\0", 3)));
}

/// A path need not be UTF-8.
std::string dump(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string text_member(const std::string& json_text, const char* name) {
    const Json json = Json::parse(json_text, nullptr, false);
    return json.contains(name) && json[name].is_string() ? json[name].get<std::string>() : "";
}

}  // namespace

void append_history(const RunFolder& folder, const config::Case& settings, const Machine& machine,
                    std::int64_t first_step, const fs::path& parent) {
    Json line{{"started",
               fmt::format("{:%FT%TZ}", std::chrono::floor<std::chrono::seconds>(std::chrono::system_clock::now()))},
              {"first_step", first_step},
              {"parent", parent.empty() ? Json() : Json(fs::absolute(parent).lexically_normal().string())},
              {"case", settings.source().name},
              {"overrides", settings.source().overrides}};
    line.update(provenance(machine));
    line["libraries"] = {{"mpi", mpi_version()},
                         {"adios2", io::adios2_version()},
                         {"hdf5", io::hdf5_version()},
                         {"compiler", __VERSION__}};
    line["input_hashes"]["case"] = io::checksum_of(settings.source().text);
    for (const auto& [name, content] : settings.inputs()) line["input_hashes"][name] = io::checksum_of(content);
    io::replace_file(folder.history(), (folder.holds_run() ? io::read_file(folder.history()) : "") + dump(line, -1));
}

fs::path recorded_parent(const RunFolder& folder) {
    const std::string lines = io::read_file(folder.history());
    return text_member(lines.substr(0, lines.find('\n')), "parent");
}

void write_summary(const RunFolder& folder, const std::string& solver, const Machine& machine, const Summary& summary) {
    Json json{{"status", summary.status}};
    if (!summary.reason.empty()) json["reason"] = summary.reason;
    json.update(Json{{"solver", solver},
                     {"steps", summary.clock.step},
                     {"time", summary.clock.time},
                     {"cells", summary.cells},
                     {"updates_per_second", summary.updates_per_second},
                     {"peak_memory_bytes", static_cast<std::int64_t>(summary.peak_memory_bytes)},
                     {"phases", summary.phases},
                     {"results", summary.results},
                     {"units", summary.units}});
    json.update(provenance(machine));
    io::replace_file(folder.summary(), dump(json, 2));
}

std::string recorded_status(const RunFolder& folder) {
    return fs::exists(folder.summary()) ? text_member(io::read_file(folder.summary()), "status") : "";
}

}  // namespace flumen::run
