#include "config/fortran_file.hpp"

#include <fstream>

#include "config/error.hpp"

namespace flumen::config {

FortranFile::FortranFile(std::filesystem::path path) : path_(std::move(path)) {
    std::error_code problem;
    bytes_ = static_cast<std::int64_t>(std::filesystem::file_size(path_, problem));
    if (problem) throw InputError("{}: cannot be read: {}", path_.string(), problem.message());
}

bool FortranFile::starts_with_record_of(std::int64_t length) {
    for (const bool is_swapped : {false, true}) {
        is_swapped_ = is_swapped;
        if (length >= 0 && read<std::int32_t>(1, 0, 1)[0] == length) return true;
    }
    return false;
}

void FortranFile::expect_record(std::int64_t record, std::int64_t start, std::int64_t length) const {
    for (const std::int64_t place : {start, start + marker_bytes + length})
        if (const auto marked = read<std::int32_t>(record, place, 1)[0]; marked != length)
            refuse(record, fmt::format("is marked as {} bytes long, and should have {}", marked, length));
}

void FortranFile::refuse(std::int64_t record, const std::string& cause) const {
    throw InputError("{}: record {} {}", path_.string(), record, cause);
}

void FortranFile::read_bytes(std::int64_t start, std::span<std::byte> to) const {
    if (!std::ifstream(path_, std::ios::binary).seekg(start).read(reinterpret_cast<char*>(to.data()), std::ssize(to)))
        throw InputError("{}: cannot be read at byte {}", path_.string(), start);
}

}  // namespace flumen::config
