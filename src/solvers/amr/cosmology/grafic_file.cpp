#include "solvers/amr/cosmology/grafic_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace flumen::amr {
namespace {

constexpr std::uint32_t header_bytes = 44;
constexpr std::int64_t first_plane = header_bytes + 8;
static_assert(sizeof(GraficHeader) == header_bytes);

}  // namespace

GraficFile::GraficFile(std::filesystem::path path) : path_(std::move(path)), file_(path_, std::ios::binary) {
    if (!file_ || !std::filesystem::is_regular_file(path_)) throw InputError("{}: cannot be read", path_.string());
    std::uint32_t marker = 0;
    file_.read(reinterpret_cast<char*>(&marker), sizeof marker);
    is_swapped_ = marker == __builtin_bswap32(header_bytes);
    if (file_ && marker != header_bytes && !is_swapped_) refuse(1, "is not the 44-byte header of a GRAFIC file");
    read_record(1, 0, &header_, header_bytes / 4);
    const auto [nx, ny, nz] = header_.size;
    if (std::min({nx, ny, nz}) < 1 || std::int64_t{nx} * ny >= 1 << 29 ||
        !(header_.spacing > 0 && header_.scale_factor > 0 && header_.omega_matter > 0 && header_.hubble > 0) ||
        !std::isfinite(header_.spacing + header_.offset[0] + header_.offset[1] + header_.offset[2] +
                       header_.omega_lambda))
        refuse(1, "has a size, a spacing or a cosmology that is not above zero, or not finite");

    const std::int64_t plane_bytes = 8 + std::int64_t{4} * nx * ny;
    const std::int64_t rest = static_cast<std::int64_t>(std::filesystem::file_size(path_)) - first_plane;
    if (rest == nz * plane_bytes) return;
    plane(0, 1);  // if the planes are of another size, that is the cause
    if (rest < nz * plane_bytes)
        refuse(2 + rest / plane_bytes, fmt::format("is cut short; the header promises {} planes", nz));
    refuse(2 + nz, fmt::format("should not be there; the header promises {} planes", nz));
}

void GraficFile::refuse(std::int64_t record, const std::string& cause) const {
    throw InputError("{}: record {} {}", path_.string(), record, cause);
}

void GraficFile::read_record(std::int64_t record, std::int64_t start, void* words, std::size_t count) {
    const auto read = [&](std::uint32_t* to, std::size_t length) {
        if (!file_.read(reinterpret_cast<char*>(to), static_cast<std::streamsize>(4 * length)))
            refuse(record, "is cut short");
        if (is_swapped_)
            std::transform(to, to + length, to, [](std::uint32_t word) { return __builtin_bswap32(word); });
    };
    const auto check_marker = [&] {
        std::uint32_t bytes = 0;
        read(&bytes, 1);
        if (bytes != 4 * count)
            refuse(record, fmt::format("is marked as {} bytes long, and should have {}", bytes, 4 * count));
    };
    file_.seekg(start);
    check_marker();
    std::vector<std::uint32_t> content(count);
    read(content.data(), count);
    check_marker();
    std::memcpy(words, content.data(), 4 * count);
}

std::vector<double> GraficFile::plane(int z, double factor) {
    std::vector<float> stored(static_cast<std::size_t>(header_.size[0]) * header_.size[1]);
    read_record(2 + z, first_plane + z * (8 + 4 * std::ssize(stored)), stored.data(), stored.size());
    if (!std::ranges::all_of(stored, [](float value) { return std::isfinite(value); }))
        refuse(2 + z, "holds a value that is not finite");
    std::vector<double> values(stored.size());
    std::ranges::transform(stored, values.begin(), [&](float value) { return factor * value; });
    return values;
}

}  // namespace flumen::amr
