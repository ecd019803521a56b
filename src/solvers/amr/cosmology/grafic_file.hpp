// One GRAFIC file, of either byte order: Fortran records, first a header and then a plane of floats each.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <vector>

#include "config/error.hpp"
#include "config/fortran_file.hpp"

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

/// The header is the first record.
class GraficFile : public config::FortranFile {
public:
    /// Reads the header, and checks that the file has the length that goes with it.
    explicit GraficFile(std::filesystem::path path);

    const GraficHeader& header() const { return header_; }
    /// Each value times `factor`.
    std::vector<double> plane(int z, double factor) const;

private:
    GraficHeader header_{};
};

}  // namespace flumen::amr
