// Columns of numbers under a header, as spreadsheets and scripts save them.
#pragma once

#include <string>
#include <vector>

namespace flumen::config {

class Table {
public:
    /// A curve is a function of its first column. The rows of a list stand for themselves, and keep their order.
    enum class Rows : bool { curve, list };

    /// Cells are parted by commas, semicolons, tabs or blanks. Titles, comments and empty rows are skipped.
    Table(const std::string& text, std::string file_name, Rows rows = Rows::curve);

    const std::vector<std::string>& names() const { return names_; }
    bool has(const std::string& name) const;
    /// "file:line" of a row, to open a message.
    std::string place(std::size_t row) const;
    /// The column of that name, in any letter case. A curve's rows come in the order of a rising first column.
    std::vector<double> column(const std::string& name) const;

private:
    struct Row {
        int line;
        std::vector<std::string> cells;
    };

    double number(const Row& row, std::size_t column) const;
    void order_rows();

    std::string file_name_;
    std::vector<std::string> names_;
    std::vector<Row> rows_;
    char separator_ = ' ';
};

}  // namespace flumen::config
