// Columns of numbers, as spreadsheets, scripts and other codes save them.
#pragma once

#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <vector>

namespace flumen::config {

class Table {
public:
    enum class Rows {
        curve,   // a function of its first column, which may rise or fall: two rows or more
        rising,  // the first column must rise
        list,    // each stands for itself, and keeps its place
    };
    /// Of a table whose columns are known by their places, so that it needs no header.
    struct Width {
        std::size_t least;
        std::size_t most = std::numeric_limits<std::size_t>::max();
    };

    /// Cells are parted by commas, semicolons, bars, tabs or blanks. Titles, comments and empty rows are skipped.
    Table(const std::string& text, std::string file_name, Rows rows = Rows::curve, std::optional<Width> width = {});

    /// One for each column, and empty if there is no header.
    const std::vector<std::string>& names() const { return names_; }
    bool has(const std::string& name) const;
    /// "file:line" of a row, to open a message.
    std::string place(std::size_t row) const;

    /// Makes a list a curve of this column.
    void order_by(const std::string& name);

    // These refuse a column with anything but finite numbers. The rows of a curve come in rising order.
    /// In any letter case.
    std::vector<double> column(const std::string& name) const;
    const std::vector<double>& column_at(std::size_t index) const;
    std::vector<std::vector<double>> rows() const;

private:
    class Reader;

    struct Column {
        std::vector<double> values;
        std::string flaw;  // the first, as a message
    };

    std::size_t index_of(const std::string& name) const;
    void order_rows(std::size_t index, Rows rows);

    std::string file_name_;
    std::vector<std::string> names_;
    std::vector<Column> columns_;
    std::vector<int> lines_;
};

/// The rows of a file of numbers that another code reads. A header that puts one of `leading` elsewhere is refused.
std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, Table::Rows rows, Table::Width width,
                                           const std::vector<std::string>& leading = {});

}  // namespace flumen::config
