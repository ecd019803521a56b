// One GRAFIC file, of either byte order: Fortran records, first a header and then a plane of floats each.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <vector>

#include "config/error.hpp"

namespace flumen::amr {

struct GraficHeader {
    std::array<std::int32_t, 3> size;
    float spacing;  // comoving Mpc, as the next
    std::array<float, 3> offset;
    float scale_factor;
    float omega_matter;
    float omega_lambda;
    float hubble;  // km/s/Mpc

    bool operator==(const GraficHeader&) const = default;
};

/// Throws InputErrors that name the file and the record, of which the header is the first.
class GraficFile {
public:
    /// Reads the header, and checks that the file has the length that goes with it.
    explicit GraficFile(std::filesystem::path path);

    const GraficHeader& header() const { return header_; }
    const std::filesystem::path& path() const { return path_; }
    /// Each value times `factor`.
    std::vector<double> plane(int z, double factor);
    [[noreturn]] void refuse(std::int64_t record, const std::string& cause) const;

private:
    /// Of four-byte words.
    void read_record(std::int64_t record, std::int64_t start, void* words, std::size_t count);

    std::filesystem::path path_;
    std::ifstream file_;
    bool is_swapped_ = false;
    GraficHeader header_{};
};

}  // namespace flumen::amr
