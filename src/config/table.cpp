#include "config/table.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <optional>
#include <regex>
#include <sstream>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

char separator_of(const std::string& line) {
    for (const char candidate : {'\t', ';', '|', ','})
        if (line.find(candidate) != std::string::npos) return candidate;
    return ' ';
}

std::vector<std::string> cells_of(const std::string& line, char separator) {
    std::vector<std::string> cells;
    for (const auto& part : split(line, separator)) {
        std::string cell = trimmed(part);
        if (cell.starts_with('"')) std::istringstream(cell) >> std::quoted(cell, '"', '"');
        if (!cell.empty() || separator != ' ') cells.push_back(trimmed(cell));
    }
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    return cells;
}

/// Also reads a decimal comma.
std::optional<double> cell_number(std::string cell) {
    std::ranges::replace(cell, ',', '.');
    return fortran_number(cell);
}

bool is_data(const std::vector<std::string>& cells) {
    return cells.size() >= 2 && cell_number(cells[0]) &&
           std::ranges::count_if(cells, [](const auto& cell) { return cell_number(cell).has_value(); }) >= 2;
}

/// A spreadsheet's errors, such as #N/A, start as a comment does.
bool is_comment(const std::string& line) {
    static const std::regex error(R"(#(N/A|DIV/0!|[A-Z]+[!?])([,;|\s].*)?)");
    return line.starts_with('#') && !std::regex_match(line.substr(0, 12), error);
}

bool is_unit(const std::string& cell) { return cell == "-" || cell.starts_with('[') || cell.starts_with('('); }

}  // namespace

Table::Table(const std::string& text, std::string file_name, Rows rows) : file_name_(std::move(file_name)) {
    std::vector<std::pair<int, std::string>> above;  // the lines above the first row
    int line_number = 0;
    for (const auto& raw : lines_of(text)) {
        ++line_number;
        const std::string line = trimmed(raw);
        if (line.find_first_not_of(",;|\t \"") == std::string::npos) continue;
        if (rows_.empty()) separator_ = separator_of(line);
        const auto cells = cells_of(separator_ == '\t' ? raw : line, separator_);
        if (rows_.empty() && !is_data(cells))
            above.emplace_back(line_number, line);
        else if (!is_comment(line))
            rows_.push_back({line_number, cells});
    }
    if (rows_.size() < (rows == Rows::curve ? 2 : 1))
        throw InputError("{}: a table needs {} of two numbers or more", file_name_,
                         rows == Rows::curve ? "two rows" : "a row");

    // The header is the nearest line above that has a name for each column.
    const auto width = rows_.front().cells.size();
    for (; !above.empty() && names_.size() != width; above.pop_back()) {
        const auto& [number, line] = above.back();
        const std::string bare = is_comment(line) ? trimmed(line.substr(1)) : line;
        const auto cells = cells_of(bare, separator_of(bare));
        if (std::ranges::all_of(cells, is_unit)) continue;
        if (std::ranges::none_of(cells, [](const auto& cell) { return cell_number(cell).has_value(); }))
            names_ = cells;
        else if (bare == line)
            rows_.insert(rows_.begin(), {number, cells});  // a row after all, with a flaw
    }
    if (names_.size() != width)
        throw InputError("{}:{}: no line above these {} columns names them", file_name_, rows_.front().line, width);
    for (const auto& row : rows_)
        if (row.cells.size() != names_.size())
            throw InputError("{}:{}: {} cells, but the header names {}", file_name_, row.line, row.cells.size(),
                             names_.size());
    // Where semicolons part the cells, 3.300 often means 3300, unless some other number shows that points are decimal.
    const std::regex grouped(R"([-+]?[1-9]\d{0,2}\.\d{3})");
    std::string doubtful;
    bool has_decimal_point = separator_ != ';';
    for (const auto& row : rows_)
        for (const auto& cell : row.cells) {
            if (has_decimal_point || cell.find('.') == std::string::npos || !cell_number(cell)) continue;
            has_decimal_point = cell.size() > 8 || !std::regex_match(cell, grouped);
            if (doubtful.empty()) doubtful = fmt::format("{}:{}: \"{}\"", file_name_, row.line, cell);
        }
    if (!has_decimal_point && !doubtful.empty())
        throw InputError(
            "{} may have a decimal point or a thousands separator; part the cells with commas, or drop the separators",
            doubtful);
    if (rows == Rows::curve) order_rows();
}

bool Table::has(const std::string& name) const { return std::ranges::count(names_, lower_case(name), lower_case) > 0; }

std::string Table::place(std::size_t row) const { return fmt::format("{}:{}", file_name_, rows_.at(row).line); }

void Table::order_rows() {
    if (number(rows_.front(), 0) > number(rows_.back(), 0)) std::ranges::reverse(rows_);
    for (std::size_t i = 1; i < rows_.size(); ++i)
        if (number(rows_[i], 0) <= number(rows_[i - 1], 0))
            throw InputError("{}:{}: the first column, \"{}\", must rise or fall from row to row", file_name_,
                             rows_[i].line, names_[0]);
}

double Table::number(const Row& row, std::size_t column) const {
    const std::string& cell = row.cells[column];
    const auto value = cell_number(cell);
    if (!value || !std::isfinite(*value))
        throw InputError(R"({}:{}: "{}" in column "{}" is not a number)", file_name_, row.line, cell, names_[column]);
    return *value;
}

std::vector<double> Table::column(const std::string& name) const {
    auto found = std::ranges::find(names_, name);
    if (found == names_.end()) found = std::ranges::find(names_, lower_case(name), lower_case);
    if (found == names_.end())
        throw InputError("{}: no column \"{}\"{}", file_name_, name, suggestion_or_list(name, names_));
    if (std::ranges::count(names_, *found) > 1) throw InputError("{}: two columns are named \"{}\"", file_name_, name);

    const auto index = static_cast<std::size_t>(found - names_.begin());
    std::vector<double> values;
    const Row* with_comma = nullptr;
    bool with_point = false;
    for (const auto& row : rows_) {
        values.push_back(number(row, index));
        if (row.cells[index].find(',') != std::string::npos) with_comma = &row;
        with_point = with_point || row.cells[index].find('.') != std::string::npos;
    }
    if (with_comma != nullptr && with_point)
        throw InputError("{}:{}: \"{}\" has a comma, and other rows a point; drop the thousands separators", file_name_,
                         with_comma->line, with_comma->cells[index]);
    return values;
}

}  // namespace flumen::config
