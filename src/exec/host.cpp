#include "exec/host.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <fstream>

#include "config/text.hpp"

namespace flumen::exec {
namespace {

/// The rest of the first line of a file that starts with `label`.
std::string labelled_line(const char* path, const std::string& label) {
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);)
        if (line.starts_with(label)) return line.substr(label.size());
    return {};
}

}  // namespace

std::size_t host_memory() {
    auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    for (std::filesystem::path group = labelled_line("/proc/self/cgroup", "0::/");; group = group.parent_path()) {
        std::size_t limit = 0;
        if (std::ifstream("/sys/fs/cgroup" / group / "memory.max") >> limit) bytes = std::min(bytes, limit);
        if (!group.has_relative_path()) return bytes;
    }
}

std::size_t host_peak_memory() {
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<std::size_t>(usage.ru_maxrss) * 1024;
}

std::string processor_name() {
    const auto line = labelled_line("/proc/cpuinfo", "model name");
    return config::trimmed(line.substr(line.find(':') + 1));
}

double wall_clock() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace flumen::exec
