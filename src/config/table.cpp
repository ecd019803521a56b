#include "config/table.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "config/cells.hpp"
#include "config/error.hpp"
#include "config/fortran_text.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

/// The tables of AeroDyn end with EOT.
bool is_empty(std::string_view line) {
    return line.find_first_not_of(",;|\t \r\"") == std::string_view::npos || trimmed(line) == "EOT";
}

bool is_unit(const std::string& cell) {
    return cell.empty() || cell == "-" || cell.starts_with('[') || cell.starts_with('(');
}

/// The cells of a header, which may be a comment. Between blanks, a unit stays with the name before it.
Cells names_of(std::string_view line, char separator) {
    if (is_empty(without_comment(line))) line.remove_prefix(std::min(line.find_first_not_of(" \t#!%"), line.size()));
    Cells names;
    for (auto& cell : cells_of(line, separator))
        if (separator == ' ' && is_unit(cell) && !names.empty() && !is_unit(names.back()))
            names.back() += " " + cell;
        else
            names.push_back(std::move(cell));
    names.resize(filled_width(names));
    return names;
}

/// Of a line above a table with no header: a row with a flaw, unlike "Shot 145419" or "0.5 is the drag".
bool is_mostly_numbers(std::string line) {
    std::ranges::replace_if(line, [](char c) { return c == ';' || c == '|'; }, ' ');
    const auto words = words_of(line);
    const bool is_label = words.size() == 2 && words[0].size() > 3 && is_identifier(words[0]) &&
                          line.find_first_of(".,") == std::string::npos;
    return 2 * count_numbers(words) >= words.size() && !is_label;
}

}  // namespace

class Table::Reader {
public:
    Reader(Table& table, const std::string& text, std::optional<Width> width)
        : table_(table), lines_(lines_of(text)), width_(width), least_(width ? width->least : 2) {}

    void read() {
        std::size_t first = find_first_row();
        const std::size_t sound = first;
        const Cells cells = cells_at(sound);
        read_header(first, cells);
        auto& names = table_.names_;
        if (names.empty() && !width_)
            refuse(sound, fmt::format("no line above these {} columns names them", filled_width(cells)));
        names.resize(std::max(names.size(), filled_width(cells)));
        const std::size_t width = names.size();
        // pandas and R number their rows in a first column with no name.
        const bool is_numbered = width > least_ && names[0].empty() && !names[1].empty();
        if (is_numbered) names.erase(names.begin());
        if (width_ && names.size() > width_->most)
            refuse(sound, fmt::format("{} cells, where {} are expected", names.size(), describe_width()));
        if (least_ == 1 && separator_ == ',' && cell_number(trimmed(without_comment(lines_[sound]))))
            refuse(sound, "this may be two numbers, or one with a decimal comma; write decimals with a point");

        table_.columns_.resize(names.size());
        marks_.resize(names.size());
        for (std::size_t line = first; line < lines_.size(); ++line) {
            if (is_empty(without_comment(lines_[line]))) continue;
            const Cells row = row_at(line, width, sound);
            for (std::size_t n = 0; n < names.size(); ++n) add_cell(line, n, row[n + (is_numbered ? 1 : 0)]);
            table_.lines_.push_back(static_cast<int>(line + 1));
        }
        if (count_line_ && *cell_number(cells_at(*count_line_)[0]) != static_cast<double>(table_.lines_.size()))
            refuse(*count_line_,
                   fmt::format("this counts {} rows, but {} follow", cells_at(*count_line_)[0], table_.lines_.size()));
        refuse_doubts();
    }

private:
    /// The points and commas in the numbers of a column.
    struct Marks {
        char last = 0;
        bool has_none = false;  // in some row
        bool is_decimal = false;
        std::optional<std::pair<std::size_t, std::string>> doubt;  // a line and its cell
    };

    Cells cells_at(std::size_t line) const { return cells_of(without_comment(lines_[line]), separator_); }

    /// The first with no flaw. Its separator, which finds the most numbers in it, is that of the whole table.
    std::size_t find_first_row() {
        std::string_view last;
        for (std::size_t line = 0; line < lines_.size(); ++line) {
            if (is_empty(lines_[line])) continue;
            const auto text = without_comment(lines_[line]);
            const auto above = std::exchange(last, lines_[line]);
            if (text.find_first_of("0123456789") == std::string_view::npos) continue;
            const auto fits_header = [&](char separator) {
                const Cells names = names_of(above, separator);
                return names.size() == cells_of(text, separator).size() && count_numbers(names) == 0 &&
                       !names.empty() && std::count(names.begin() + 1, names.end(), "") == 0;
            };
            separator_ = std::ranges::max(width_ && width_->most == 1 ? " ;" : separators, {}, [&](char separator) {
                const Cells cells = cells_of(text, separator);
                const auto numbers = count_numbers(cells);
                const bool is_sure = separator == ';' && cells.size() > 1 && numbers > 0;
                return std::tuple(is_sure, numbers, fits_header(separator), -std::ssize(cells));
            });
            if (is_row(cells_at(line), fits_header(separator_))) return line;
        }
        throw InputError("{}: there is no row of {} numbers; is the file cut?", table_.file_name_, describe_width());
    }

    bool is_row(const Cells& cells, bool fits_header) const {
        if (count_numbers(cells) < least_) return false;
        if (!width_) return fits_header || cell_number(cells[0]);
        const auto needed = least_ == 1 ? filled_width(cells) : least_;  // "18 coils" is a title
        return std::all_of(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(needed), cell_number);
    }

    /// The header is the nearest line above that has a name for each column. Moves `first` up to rows with a flaw.
    void read_header(std::size_t& first, const Cells& row) {
        bool follows_title = false;
        for (std::size_t line = first; line-- > 0;) {
            const std::string text = trimmed(without_comment(lines_[line]));
            const bool has_header = !table_.names_.empty();
            if (width_ && least_ > 1 && !text.empty() && text.find_first_not_of("0123456789") == std::string::npos) {
                if (cell_number(text)) count_line_ = line;
            } else if (!is_empty(text) && !has_header && !follows_title && is_flawed_row(line, row)) {
                first = line;
            } else if (!has_header && !is_empty(lines_[line])) {
                try_header(lines_[line], row);
                follows_title = follows_title || (width_ && !is_empty(text));
            }
        }
    }

    bool is_flawed_row(std::size_t line, const Cells& row) const {
        const Cells cells = cells_at(line);
        const bool is_parted_alike = cells.size() == row.size() && separator_ != ' ';
        if (count_numbers(cells) > 0 && (!width_ || is_parted_alike)) return true;
        return width_ && is_mostly_numbers(std::string(without_comment(lines_[line])));
    }

    void try_header(const std::string& line, const Cells& row) {
        for (const char separator : {separator_, ',', ';', '\t', ' '}) {
            Cells names = names_of(line, separator);
            if (std::ranges::all_of(names, is_unit) || count_numbers(names) > 0) return;
            if (names.size() > 1 && std::ranges::count(names, names[0]) == std::ssize(names)) return;  // units: m, m
            if (names.size() < filled_width(row) || names.size() > row.size()) continue;
            table_.names_ = std::move(names);
            return;
        }
    }

    Cells row_at(std::size_t line, std::size_t width, std::size_t sound) const {
        Cells cells = cells_at(line);
        if (cells.size() >= width && filled_width(cells) <= width) return cells;
        // Rows that were typed later, or lined up with more tabs.
        if (Cells words = cells_of(without_comment(lines_[line]), ' ');
            words.size() == width && count_numbers(words) == width)
            return words;
        const auto& names = table_.names_;
        refuse(line, fmt::format("{} cells, but {}", filled_width(cells),
                                 width_ ? fmt::format("line {} has {}", sound + 1, width)
                                        : fmt::format("the header names {}", names.size())));
    }

    void add_cell(std::size_t line, std::size_t index, const std::string& cell) {
        Column& column = table_.columns_[index];
        const auto value = cell_number(cell);
        column.values.push_back(value.value_or(0));
        if (!column.flaw.empty()) return;
        if (!value || !std::isfinite(*value)) {
            const std::string& name = table_.names_[index];
            column.flaw = fmt::format(R"({}: "{}" in column {} is not a number)", place(line), cell.substr(0, 60),
                                      name.empty() ? std::to_string(index + 1) : '"' + name + '"');
            return;
        }
        Marks& marks = marks_[index];
        const auto at = cell.find_first_of(".,");
        marks.has_none = marks.has_none || at == std::string::npos;
        if (at == std::string::npos) return;
        if (const char before = std::exchange(marks.last, cell[at]); before != 0 && before != cell[at])
            column.flaw = fmt::format(
                R"({}: "{}" and the rows above differ in their decimal mark; drop any thousands separators)",
                place(line), cell);
        if (cell[at] != (separator_ == ';' ? '.' : ',')) return;
        marks.is_decimal = marks.is_decimal || !may_be_grouped(cell);
        if (!marks.doubt) marks.doubt = {line, cell};
    }

    /// 3.300 between semicolons and 3,300 elsewhere often mean 3300, unless another number shows the use of the mark.
    /// Another column counts only if this one has the mark in every row.
    void refuse_doubts() const {
        const bool is_decimal = std::ranges::any_of(marks_, &Marks::is_decimal);
        for (const Marks& marks : marks_)
            if (marks.doubt && !marks.is_decimal && (!is_decimal || marks.has_none))
                refuse(marks.doubt->first,
                       fmt::format("\"{}\" may have a decimal {} or a thousands separator; part the cells with commas, "
                                   "and drop any such separators",
                                   marks.doubt->second, separator_ == ';' ? "point" : "comma"));
    }

    std::string describe_width() const {
        if (!width_ || width_->most == Width{0}.most) return fmt::format("{} or more", least_);
        return least_ == width_->most ? std::to_string(least_) : fmt::format("{} to {}", least_, width_->most);
    }

    std::string place(std::size_t line) const { return fmt::format("{}:{}", table_.file_name_, line + 1); }
    [[noreturn]] void refuse(std::size_t line, const std::string& cause) const {
        throw InputError("{}: {}", place(line), cause);
    }

    Table& table_;
    std::vector<std::string> lines_;
    std::optional<Width> width_;
    std::size_t least_;
    char separator_ = ' ';
    std::optional<std::size_t> count_line_;  // a whole number alone, above the rows
    std::vector<Marks> marks_;
};

Table::Table(const std::string& text, std::string file_name, Rows rows, std::optional<Width> width)
    : file_name_(std::move(file_name)) {
    Reader(*this, text, width).read();
    if (rows != Rows::list) order_rows(0, rows);
}

bool Table::has(const std::string& name) const { return std::ranges::count(names_, lower_case(name), lower_case) > 0; }

std::string Table::place(std::size_t row) const { return fmt::format("{}:{}", file_name_, lines_.at(row)); }

void Table::order_by(const std::string& name) { order_rows(index_of(name), Rows::curve); }

/// A row that repeats the one before it is dropped.
void Table::order_rows(std::size_t index, Rows rows) {
    const auto& along = column_at(index);
    const bool falls = rows == Rows::curve && along.front() > along.back();
    std::vector<std::size_t> order{0};
    for (std::size_t n = 1; n < along.size(); ++n) {
        if (std::ranges::all_of(columns_, [&](const Column& each) { return each.values[n] == each.values[n - 1]; }))
            continue;
        if (falls ? along[n] >= along[n - 1] : along[n] <= along[n - 1])
            throw InputError("{}: the {}column{} must rise{} from row to row", place(n), index == 0 ? "first " : "",
                             names_[index].empty() ? "" : fmt::format(" \"{}\"", names_[index]),
                             rows == Rows::curve ? " or fall" : "");
        order.push_back(n);
    }
    if (rows == Rows::curve && order.size() < 2) throw InputError("{}: a curve needs two rows or more", place(0));
    if (falls) std::ranges::reverse(order);
    const auto reorder = [&](auto& values) {
        const auto old = std::exchange(values, {});
        for (const std::size_t n : order) values.push_back(old[n]);
    };
    reorder(lines_);
    for (Column& column : columns_) reorder(column.values);
}

std::vector<double> Table::column(const std::string& name) const { return column_at(index_of(name)); }

std::size_t Table::index_of(const std::string& name) const {
    auto found = std::ranges::find(names_, name);
    if (found == names_.end()) found = std::ranges::find(names_, lower_case(name), lower_case);
    if (found == names_.end())
        throw InputError("{}: no column \"{}\"{}", file_name_, name, suggestion_or_list(name, names_));
    if (std::ranges::count(names_, *found) > 1) throw InputError("{}: two columns are named \"{}\"", file_name_, name);
    return found - names_.begin();
}

const std::vector<double>& Table::column_at(std::size_t index) const {
    const Column& column = columns_.at(index);
    if (!column.flaw.empty()) throw InputError("{}", column.flaw);
    return column.values;
}

std::vector<std::vector<double>> Table::rows() const {
    std::vector<std::vector<double>> all(lines_.size());
    for (std::size_t index = 0; index < columns_.size(); ++index)
        for (std::size_t n = 0; const double value : column_at(index)) all[n++].push_back(value);
    return all;
}

std::vector<std::vector<double>> read_rows(const std::filesystem::path& file, Table::Rows rows, Table::Width width,
                                           const std::vector<std::string>& leading) {
    const Table table(read_text(file), file.string(), rows, width);
    for (std::size_t n = 0; n < leading.size(); ++n)
        if (table.has(leading[n]) && lower_case(table.names().at(n)) != leading[n])
            throw InputError("{}: \"{}\" must be column {}", file.string(), leading[n], n + 1);
    return table.rows();
}

}  // namespace flumen::config
