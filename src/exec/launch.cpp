#include "exec/launch.hpp"

#include <cstdlib>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "exec/device.hpp"
#include "exec/profile.hpp"
#include "exec/replay.hpp"
#include "exec/timers.hpp"
#include "exec/tuning.hpp"

namespace flumen::exec {
namespace {

std::map<std::string_view, const LaunchType*>& launch_types() {
    static std::map<std::string_view, const LaunchType*> types;
    return types;
}

bool switched_on(const char* variable) {
    const char* value = std::getenv(variable);
    return value != nullptr && std::string_view(value) == "1";
}

bool is_profiling = false;
std::map<std::string, std::int64_t> launches;

}  // namespace

void start_profile() { is_profiling = true; }

std::map<std::string, std::int64_t> stop_profile() {
    is_profiling = false;
    return std::exchange(launches, {});
}

LaunchType::LaunchType(const char* type_name, std::size_t bytes, void (*call)(const void*))
    : id(type_name), size(bytes), run(call) {
    launch_types()[id] = this;
}

const LaunchType* LaunchType::find(const char* id) {
    const auto found = launch_types().find(id);
    return found == launch_types().end() ? nullptr : found->second;
}

void detail::run_launch(const char* name, const LaunchType& type, const void* launch) {
    static const bool wait = switched_on("FLUMEN_SYNC");
    static const bool profile = switched_on("FLUMEN_PROFILE");
    if (run_if_captured(name, type, launch)) return;
    std::optional<Phase> timer;
    if (is_profiling) ++launches[name];
    if (profile || is_profiling) timer.emplace(name);
    open_launch(name);
    if (!run_if_timed(type, launch)) type.run(launch);
    close_launch(name, wait);
}

}  // namespace flumen::exec
