#include "io/manifest.hpp"

#include <nlohmann/json.hpp>

namespace flumen::io {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest::File, name, bytes, checksum)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, solver, written_by, step, time, numbers, fixed_keys, files)

std::string Manifest::to_json() const {
    nlohmann::json json = *this;
    json["format"] = checkpoint_format;
    json["checksum"] = checksum_of(json.dump());
    return json.dump(1) + "\n";
}

std::string Manifest::read_text(const fs::path& checkpoint) {
    if (!fs::exists(path_in(checkpoint))) throw DamagedCheckpoint("{}: missing", path_in(checkpoint).string());
    return read_file(path_in(checkpoint));
}

Manifest Manifest::parse(const std::string& text, const fs::path& checkpoint) {
    auto json = nlohmann::json::parse(text, nullptr, false);
    const auto stated = json.is_object() ? json["checksum"] : nlohmann::json();
    if (json.is_object()) json.erase("checksum");
    if (stated != checksum_of(json.dump())) throw DamagedCheckpoint("{}: cut or changed", path_in(checkpoint).string());
    if (json.at("format") > checkpoint_format)
        throw InputError("{}: checkpoint format {} is newer than this Flumen's, {}; upgrade to read it",
                         checkpoint.string(), json.at("format").dump(), checkpoint_format);
    return json.get<Manifest>();
}

void Manifest::verify(const fs::path& checkpoint, std::size_t first, std::size_t every) const {
    for (std::size_t n = first; n < files.size(); n += every) {
        const fs::path path = checkpoint / files[n].name;
        if (!fs::exists(path)) throw DamagedCheckpoint("{}: missing", path.string());
        if (fs::file_size(path) != files[n].bytes)
            throw DamagedCheckpoint("{}: has {} bytes, and had {}", path.string(), fs::file_size(path), files[n].bytes);
        if (checksum_of_file(path) != files[n].checksum)
            throw DamagedCheckpoint("{}: its checksum has changed", path.string());
    }
}

}  // namespace flumen::io
