#include "io/snapshot.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace flumen::io {
namespace {

using Json = nlohmann::ordered_json;

/// Those whose names are `wanted`.
Json entries_of(const fs::path& list, const std::function<bool(const std::string&)>& wanted) {
    Json files = Json::array();
    const Json old = fs::exists(list) ? Json::parse(read_file(list), nullptr, false) : Json();
    if (!old.is_object()) return files;
    for (const auto& entry : old.value("files", files))
        if (entry.contains("name") && wanted(entry.value("name", ""))) files.push_back(entry);
    return files;
}

void write_list(const fs::path& list, const Json& files) {
    replace_file(list, Json{{"file-series-version", "1.0"}, {"files", files}}.dump(1) + "\n");
}

}  // namespace

std::string SnapshotInfo::describe(const std::vector<exec::FieldInfo>& fields,
                                   const std::map<std::string, std::vector<double>>& sizes) const {
    Json json{{"kind", "snapshot"}, {"format", snapshot_format},
              {"solver", solver},   {"written_by", written_by},
              {"step", step},       {"time", time}};
    for (const auto& field : fields) json["fields"][field.name] = field.unit;
    for (const auto& [key, values] : sizes)
        for (const double value : values)
            json[key].push_back(value == std::trunc(value) && std::abs(value) < 1e15
                                    ? Json(static_cast<std::int64_t>(value))
                                    : Json(value));
    return json.dump(1) + "\n";
}

void add_to_time_series(const fs::path& snapshot, const std::string& output, double time) {
    const fs::path list = snapshot.parent_path() / (output + snapshot.extension().string() + ".series");
    Json files = entries_of(list, [&](const std::string& name) { return name != snapshot.filename(); });
    files.push_back({{"name", snapshot.filename().string()}, {"time", time}});
    write_list(list, files);
}

void prune_time_series(const fs::path& list) {
    write_list(list, entries_of(list, [&](const std::string& name) { return fs::exists(list.parent_path() / name); }));
}

}  // namespace flumen::io
