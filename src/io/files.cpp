#include "io/files.hpp"

#include <fcntl.h>
#include <unistd.h>
#include <xxhash.h>

#include <cerrno>
#include <fstream>
#include <memory>
#include <sstream>
#include <system_error>
#include <vector>

#include "config/error.hpp"

namespace flumen::io {
namespace {

void write_in_mode(const fs::path& path, std::string_view content, std::ios::openmode mode) {
    std::ofstream file(path, mode | std::ios::binary);
    file << content;
    file.close();
    if (!file) cannot_write(path);
}

std::ifstream open_to_read(const fs::path& path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw InputError("{}: cannot be read: {}", path.string(), std::generic_category().message(errno));
    return file;
}

}  // namespace

void cannot_write(const fs::path& path) {
    throw RunError("{}: cannot be written: {}", path.string(), std::generic_category().message(errno));
}

void write_file(const fs::path& path, std::string_view content) { write_in_mode(path, content, std::ios::trunc); }
void write_new_files(const std::map<fs::path, std::string_view>& files) {
    for (const auto& [path, content] : files)
        if (fs::exists(path) && read_file(path) != content)
            throw InputError("{}: exists already, and is left as it is", path.string());
    for (const auto& [path, content] : files) {
        if (path.has_parent_path()) fs::create_directories(path.parent_path());
        write_file(path, content);
    }
}

void append_to_file(const fs::path& path, std::string_view content) { write_in_mode(path, content, std::ios::app); }

void replace_file(const fs::path& path, std::string_view content) {
    write_file(partial(path), content);
    flush_to_disk(partial(path));
    fs::rename(partial(path), path);
}

void flush_to_disk(const fs::path& path) {
    const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) cannot_write(path);
    const bool done = fsync(descriptor) == 0 || errno == EINVAL;  // some file systems cannot sync a folder
    close(descriptor);
    if (!done) cannot_write(path);
}

void move_into_place(const fs::path& path) {
    if (fs::is_directory(path)) fs::remove_all(path);
    fs::rename(partial(path), path);
    flush_to_disk(fs::absolute(path).parent_path());
}

void remove_whole(const fs::path& path) {
    fs::remove_all(partial(path));
    if (fs::exists(path)) fs::rename(path, partial(path));
    fs::remove_all(partial(path));
}

std::string read_file(const fs::path& path) { return (std::ostringstream() << open_to_read(path).rdbuf()).str(); }

std::string checksum_of(std::string_view bytes) {
    return fmt::format("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

std::string checksum_of_file(const fs::path& path) {
    const std::unique_ptr<XXH3_state_t, XXH_errorcode (*)(XXH3_state_t*)> state(XXH3_createState(), XXH3_freeState);
    XXH3_64bits_reset(state.get());
    auto file = open_to_read(path);
    std::vector<char> buffer(1 << 20);
    while (file.read(buffer.data(), std::ssize(buffer)).gcount() > 0)
        XXH3_64bits_update(state.get(), buffer.data(), static_cast<std::size_t>(file.gcount()));
    return fmt::format("{:016x}", XXH3_64bits_digest(state.get()));
}

}  // namespace flumen::io
