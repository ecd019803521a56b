// LESGO's binary files: one Fortran record each, in either byte order, of planes with two spare columns.
#pragma once

#include <filesystem>
#include <fstream>
#include <vector>

#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

class FortranRecord {
public:
    /// Refuses a file that is not one whole record.
    explicit FortranRecord(std::filesystem::path path);

    std::int64_t bytes() const { return bytes_; }
    /// From `offset` bytes into the record.
    template <class T>
    std::vector<T> read(std::int64_t offset, std::int64_t count) const;
    /// Row by row, without the spare columns. Refuses a value that is not finite.
    std::vector<double> plane(const Grid& grid, std::int64_t number) const;

    static std::int64_t plane_bytes(const Grid& grid) { return std::int64_t{sizeof(double)} * (grid.nx + 2) * grid.ny; }

private:
    std::filesystem::path path_;
    std::int64_t bytes_ = 0;
    bool is_swapped_ = false;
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
    std::vector<FortranRecord> pieces_;
    int cells_;  // along z, in a piece
    int below_;  // the planes that a piece has below its own
};

}  // namespace flumen::les
