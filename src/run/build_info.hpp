// What the build puts into the program; see cmake/embed.cmake.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace flumen::run {

extern const char* const version;
extern const char* const commit;

/// The files of examples/ and bench/, by their path in the repository.
const std::map<std::string, std::string_view>& embedded_files();

inline std::string program_name() { return std::string("Flumen ") + version + " (" + commit + ")"; }

}  // namespace flumen::run
