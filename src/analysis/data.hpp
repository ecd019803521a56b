// What analysis hands out: tables, and arrays on regular grids.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <string>
#include <vector>

namespace flumen::analysis {

namespace fs = std::filesystem;

using Names = std::vector<std::string>;
using Values = std::vector<double>;

/// Stands wherever there is no value: outside the mesh, or in an empty cell of a table.
inline constexpr double missing = std::numeric_limits<double>::quiet_NaN();

struct Quantity {
    std::string name;
    std::string unit{};  // empty if unknown

    /// "name [unit]"
    std::string label() const;
};

struct Range {
    double lower = 0;
    double upper = 0;

    /// From "lower:upper", or one number for both. An end that is left out is infinite.
    static Range parse(const std::string& text);
};

struct Column : Quantity {
    Values values{};
    Names texts{};  // of a column that does not hold numbers
};

struct Table {
    std::vector<Column> columns;

    std::size_t rows() const { return columns.empty() ? 0 : columns.front().values.size(); }
    bool has(const std::string& name) const;
    const Column& operator[](const std::string& name) const;

    /// Of a file that Flumen wrote. A last row that is still being written is left out.
    static Table read(const fs::path& csv);
};

/// Cells of equal size.
struct Axis : Quantity {
    double lower = 0;
    double step = 1;
    std::int64_t count = 1;

    double edge(std::int64_t cell) const { return lower + static_cast<double>(cell) * step; }
    double centre(std::int64_t cell) const { return edge(cell) + step / 2; }
    double upper() const { return edge(count); }
    Column centres() const;
};

struct Raster : Quantity {
    std::vector<Axis> axes{};  // the first runs fastest
    Values values{};

    /// Drops the axes that are one cell long, and says where they stood, as "z = 0.5".
    std::string squeeze();
    /// A row for each cell.
    Table to_table() const;
};

}  // namespace flumen::analysis
