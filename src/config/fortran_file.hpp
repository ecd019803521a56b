// A file of Fortran's unformatted records, in either byte order. Each has its length in four bytes before and after it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace flumen::config {

/// Throws InputErrors that name the file. Records count from 1, and places in bytes from the start of the file.
class FortranFile {
public:
    static constexpr std::int64_t marker_bytes = 4;

    explicit FortranFile(std::filesystem::path path);

    const std::filesystem::path& path() const { return path_; }
    std::int64_t bytes() const { return bytes_; }

    /// Whether the first marker gives this length in one byte order or the other, which then holds for the whole file.
    bool starts_with_record_of(std::int64_t length);
    /// Refuses anything but a whole record of that length at `start`.
    void expect_record(std::int64_t record, std::int64_t start, std::int64_t length) const;
    [[noreturn]] void refuse(std::int64_t record, const std::string& cause) const;

    /// Nothing is allocated for values that the file lacks.
    template <class T>
    std::vector<T> read(std::int64_t record, std::int64_t start, std::int64_t count) const {
        if (count > (bytes_ - start) / std::int64_t{sizeof(T)}) refuse(record, "is cut short");
        std::vector<T> values(count);
        read_bytes(start, std::as_writable_bytes(std::span(values)));
        if (is_swapped_)
            for (T& value : values) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
        return values;
    }

private:
    void read_bytes(std::int64_t start, std::span<std::byte> to) const;

    std::filesystem::path path_;
    std::int64_t bytes_;
    bool is_swapped_ = false;
};

}  // namespace flumen::config
