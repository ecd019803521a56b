// Writing that survives a kill or a power cut.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace flumen::io {

namespace fs = std::filesystem;

/// The name under which a file or folder is written until it is whole.
inline fs::path partial(const fs::path& path) { return path.string() + ".partial"; }

void write_file(const fs::path& path, std::string_view content);
/// Writes none, and throws an InputError, if one of them exists with another content.
void write_new_files(const std::map<fs::path, std::string_view>& files);
void append_to_file(const fs::path& path, std::string_view content);
/// The file holds its old content or the new, never a part.
void replace_file(const fs::path& path, std::string_view content);

/// Waits until a file, or the list of names in a folder, is on the disk.
void flush_to_disk(const fs::path& path);
/// Renames `partial(path)` to `path`.
void move_into_place(const fs::path& path);
/// No part of it is ever left under its own name.
void remove_whole(const fs::path& path);

std::string read_file(const fs::path& path);
std::string checksum_of(std::string_view bytes);
std::string checksum_of_file(const fs::path& path);

/// Throws a RunError with the system's reason.
[[noreturn]] void cannot_write(const fs::path& path);

}  // namespace flumen::io
