#include "solvers/les/lesgo/planes.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "config/error.hpp"

namespace flumen::les {

namespace fs = std::filesystem;

template <class T>
std::vector<T> FortranRecord::read(std::int64_t offset, std::int64_t count) const {
    std::vector<T> values(count);
    std::ifstream file(path_, std::ios::binary);
    if (!file.seekg(4 + offset).read(reinterpret_cast<char*>(values.data()), count * sizeof(T)))
        throw InputError("{}: cannot be read at byte {}; is the file cut?", path_.string(), 4 + offset);
    for (T& value : values)
        if (is_swapped_) std::ranges::reverse(std::as_writable_bytes(std::span(&value, 1)));
    return values;
}

template std::vector<std::int32_t> FortranRecord::read(std::int64_t, std::int64_t) const;
template std::vector<double> FortranRecord::read(std::int64_t, std::int64_t) const;

FortranRecord::FortranRecord(fs::path path) : path_(std::move(path)) {
    std::error_code problem;
    bytes_ = static_cast<std::int64_t>(fs::file_size(path_, problem)) - 8;
    if (problem) throw InputError("{}: cannot be read: {}", path_.string(), problem.message());
    const auto marker = [&](std::int64_t offset) { return read<std::int32_t>(offset, 1)[0]; };
    is_swapped_ = marker(-4) != bytes_;
    if (marker(-4) != bytes_ || marker(bytes_) != bytes_)
        throw InputError("{}: is not one whole Fortran record of under 2 GiB; is the file cut?", path_.string());
}

std::vector<double> FortranRecord::plane(const Grid& grid, std::int64_t number) const {
    const auto padded = read<double>(number * plane_bytes(grid), std::int64_t{grid.nx + 2} * grid.ny);
    std::vector<double> values;
    for (auto row = padded.begin(); row != padded.end(); row += grid.nx + 2)
        values.insert(values.end(), row, row + grid.nx);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        throw InputError("{}: its plane {} holds a value that is not finite", path_.string(), number + 1);
    return values;
}

std::vector<fs::path> lesgo_pieces(const fs::path& stem) {
    std::vector<fs::path> pieces;
    for (fs::path next; fs::exists(next = fmt::format("{}.c{}", stem.string(), pieces.size()));) pieces.push_back(next);
    return pieces.empty() ? std::vector{stem} : pieces;
}

LesgoLevelSet::LesgoLevelSet(const fs::path& stem, const Grid& grid) : grid_(grid) {
    const auto paths = lesgo_pieces(stem);
    cells_ = grid.nz / static_cast<int>(paths.size());
    below_ = paths.front() == stem ? 0 : 1;
    for (const auto& path : paths)
        if (pieces_.emplace_back(path).bytes() != (cells_ + 1 + below_) * FortranRecord::plane_bytes(grid) ||
            grid.nz % paths.size() != 0)
            throw InputError("{}: its size is not that of a level set on {} x {} x {} cells in {} piece(s)",
                             path.string(), grid.nx, grid.ny, grid.nz, paths.size());
}

}  // namespace flumen::les
