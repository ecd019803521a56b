#include "solvers/amr/cosmology/grafic_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace flumen::amr {
namespace {

constexpr std::int64_t header_bytes = sizeof(GraficHeader);
constexpr std::int64_t markers = 2 * config::FortranFile::marker_bytes;
constexpr std::int64_t first_plane = header_bytes + markers;
static_assert(header_bytes == 44);

}  // namespace

GraficFile::GraficFile(std::filesystem::path path) : FortranFile(std::move(path)) {
    if (!starts_with_record_of(header_bytes)) refuse(1, "is not the 44-byte header of a GRAFIC file");
    expect_record(1, 0, header_bytes);
    std::memcpy(&header_, read<std::int32_t>(1, marker_bytes, header_bytes / 4).data(), header_bytes);
    const auto [nx, ny, nz] = header_.size;
    if (std::min({nx, ny, nz}) < 1 || std::int64_t{nx} * ny >= 1 << 29 ||
        !(header_.spacing > 0 && header_.scale_factor > 0 && header_.omega_matter > 0 && header_.hubble > 0) ||
        !std::isfinite(header_.spacing + header_.offset[0] + header_.offset[1] + header_.offset[2] +
                       header_.scale_factor + header_.omega_matter + header_.omega_lambda + header_.hubble))
        refuse(1, "has a size, a spacing or a cosmology that is not above zero, or not finite");

    const std::int64_t plane_bytes = std::int64_t{4} * nx * ny;
    expect_record(2, first_plane, plane_bytes);  // if the planes are of another size, that is the cause
    const std::int64_t rest = bytes() - first_plane;
    if (rest == nz * (plane_bytes + markers)) return;
    const std::int64_t planes = std::min<std::int64_t>(nz, rest / (plane_bytes + markers));
    refuse(2 + planes,
           fmt::format("{}; the header promises {} planes", planes < nz ? "is cut short" : "should not be there", nz));
}

std::vector<double> GraficFile::plane(int z, double factor) const {
    const std::int64_t count = std::int64_t{header_.size[0]} * header_.size[1];
    const std::int64_t start = first_plane + z * (4 * count + markers);
    expect_record(2 + z, start, 4 * count);
    const auto stored = read<float>(2 + z, start + marker_bytes, count);
    if (!std::ranges::all_of(stored, [](float value) { return std::isfinite(value); }))
        refuse(2 + z, "holds a value that is not finite");
    std::vector<double> values(stored.size());
    std::ranges::transform(stored, values.begin(), [&](float value) { return factor * value; });
    return values;
}

}  // namespace flumen::amr
