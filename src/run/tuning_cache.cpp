#include "run/tuning_cache.hpp"

#include <cstdlib>
#include <nlohmann/json.hpp>

#include "comm/world.hpp"
#include "config/error.hpp"
#include "exec/device.hpp"

namespace flumen::exec {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Knob, launch, what, size_bits)
}  // namespace flumen::exec

namespace flumen::run {
namespace {

using Json = nlohmann::json;

std::string machine() { return fmt::format("{} with {} thread(s)", exec::device_name(), comm::thread_count()); }
std::string this_build() { return io::checksum_of_file("/proc/self/exe"); }

/// Throws if the file cannot be used.
Json choices_in(const io::fs::path& file) {
    const Json json = Json::parse(io::read_file(file), nullptr, false);
    if (!json.contains("choices") || json.value("checksum", Json()) != io::checksum_of(json["choices"].dump()))
        throw InputError("it is damaged");
    if (json.value("build", Json()) != this_build()) throw InputError("it is of another build");
    return json["choices"];
}

}  // namespace

io::fs::path tuning_file() {
    const auto folder = [](const char* variable) {
        const char* value = std::getenv(variable);
        return io::fs::path(value != nullptr ? value : "");
    };
    const auto cache = folder("XDG_CACHE_HOME").empty() ? folder("HOME") / ".cache" : folder("XDG_CACHE_HOME");
    return cache / "flumen/tuning" / (io::checksum_of(machine()) + ".json");
}

CachedTuning load_tuning(const comm::Communicator& ranks) {
    const io::fs::path file = tuning_file();
    std::string choices = "[]";
    std::string note;
    if (std::error_code ignored; ranks.is_root() && io::fs::exists(file, ignored)) {
        try {
            choices = choices_in(file).dump();
            note = fmt::format("Tuned by {}", file.string());
        } catch (const Error& error) {
            note = fmt::format("{} is ignored: {}. Run flumen tune again.", file.string(), error.what());
        }
    }
    return {Json::parse(ranks.broadcast(choices)).get<exec::Tuning>(), note};
}

void store_tuning(const exec::Tuning& tuning) {
    const Json choices = tuning;
    const Json json{{"machine", machine()},
                    {"build", this_build()},
                    {"choices", choices},
                    {"checksum", io::checksum_of(choices.dump())}};
    io::fs::create_directories(tuning_file().parent_path());
    io::replace_file(tuning_file(), json.dump(1) + "\n");
}

}  // namespace flumen::run
