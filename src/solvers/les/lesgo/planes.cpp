#include "solvers/les/lesgo/planes.hpp"

#include <algorithm>
#include <cmath>

#include "config/error.hpp"

namespace flumen::les {

namespace fs = std::filesystem;

LesgoRecord::LesgoRecord(fs::path path) : file_(std::move(path)) {
    if (!file_.starts_with_record_of(bytes()))
        throw InputError("{}: is not one whole Fortran record of under 2 GiB; is the file cut?", file_.path().string());
    file_.expect_record(1, 0, bytes());
}

std::vector<double> LesgoRecord::plane(const Grid& grid, std::int64_t number) const {
    const auto padded = read<double>(number * plane_bytes(grid), std::int64_t{grid.nx + 2} * grid.ny);
    std::vector<double> values;
    for (auto row = padded.begin(); row != padded.end(); row += grid.nx + 2)
        values.insert(values.end(), row, row + grid.nx);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        throw InputError("{}: its plane {} holds a value that is not finite", file_.path().string(), number + 1);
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
        if (pieces_.emplace_back(path).bytes() != (cells_ + 1 + below_) * LesgoRecord::plane_bytes(grid) ||
            grid.nz % paths.size() != 0)
            throw InputError("{}: its size is not that of a level set on {} x {} x {} cells in {} piece(s)",
                             path.string(), grid.nx, grid.ny, grid.nz, paths.size());
}

}  // namespace flumen::les
