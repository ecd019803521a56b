// Columns of numbers under a header, as spreadsheets and scripts save them.
#pragma once

#include <string>
#include <vector>

namespace flumen::config {

class Table {
public:
    /// Cells are parted by commas, semicolons, tabs or blanks. Titles, comments and empty rows are skipped.
    Table(const std::string& text, std::string file_name);

    const std::vector<std::string>& names() const { return names_; }
    /// The column of that name, in any letter case, with the rows ordered by the first column.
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
