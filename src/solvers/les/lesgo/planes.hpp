// LESGO's binary files: one Fortran record each, in either byte order, of planes with two spare columns.
#pragma once

#include <filesystem>
#include <vector>

#include "config/fortran_file.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

class LesgoRecord {
public:
    /// Refuses a file that is not one whole record.
    explicit LesgoRecord(std::filesystem::path path);

    std::int64_t bytes() const { return file_.bytes() - 2 * config::FortranFile::marker_bytes; }
    /// From `offset` bytes into the record.
    template <class T>
    std::vector<T> read(std::int64_t offset, std::int64_t count) const {
        return file_.read<T>(1, config::FortranFile::marker_bytes + offset, count);
    }
    /// Row by row, without the spare columns. Refuses a value that is not finite.
    std::vector<double> plane(const Grid& grid, std::int64_t number) const;

    static std::int64_t plane_bytes(const Grid& grid) { return std::int64_t{sizeof(double)} * (grid.nx + 2) * grid.ny; }

private:
    config::FortranFile file_;
};

/// `stem` itself, or `stem.c0`, `stem.c1` and so on, one for each of LESGO's ranks.
std::vector<std::filesystem::path> lesgo_pieces(const std::filesystem::path& stem);

/// phi.out
class LesgoLevelSet {
public:
    LesgoLevelSet(const std::filesystem::path& stem, const Grid& grid);
    std::vector<double> plane(int k) const { return pieces_[k / cells_].plane(grid_, k % cells_ + below_); }

private:
    Grid grid_;
    std::vector<LesgoRecord> pieces_;
    int cells_;  // along z, in a piece
    int below_;  // the planes that a piece has below its own
};

}  // namespace flumen::les
