#include "config/cells.hpp"

#include <algorithm>

#include "config/text.hpp"

namespace flumen::config {
namespace {

constexpr std::string_view digits = "0123456789";

/// Such as #N/A, #DIV/0! and #NAME?.
bool starts_with_spreadsheet_error(std::string_view text) {
    const auto word = text.substr(0, text.find_first_of("\t;|, \r"));
    return word == "#N/A" || (word.size() > 2 && word[0] == '#' && (word.back() == '!' || word.back() == '?') &&
                              std::isupper(static_cast<unsigned char>(word[2])) != 0);
}

}  // namespace

std::string_view without_comment(std::string_view line) {
    bool is_quoted = false;
    char last = 0;  // that is not a blank
    for (std::size_t at = 0; at < line.size(); ++at) {
        const char c = line[at];
        if (c == ' ' || c == '\t') continue;
        // Within a row a comment follows a number, which leaves "turbine #3" whole.
        const bool may_start = last == 0 || last == '.' || digits.find(last) != std::string_view::npos;
        if (starts_with_spreadsheet_error(line.substr(at, c == '#' ? 12 : 0))) return line;
        if (may_start && !is_quoted && (c == '#' || c == '!' || (c == '%' && last == 0))) return line.substr(0, at);
        is_quoted = is_quoted != (c == '"');
        last = c;
    }
    return line;
}

Cells cells_of(std::string_view line, char separator) {
    Cells cells(1);
    bool is_quoted = false;
    for (const char c : line) {
        const bool parts = !is_quoted && (c == separator || (separator == ' ' && (c == '\t' || c == '\r')));
        if (c == '"')
            is_quoted = !is_quoted;
        else if (!parts)
            cells.back() += c;
        else if (separator != ' ' || !cells.back().empty())
            cells.emplace_back();
    }
    for (auto& cell : cells) cell = trimmed(cell);
    if (separator == ' ' && cells.back().empty()) cells.pop_back();
    return cells;
}

std::size_t filled_width(const Cells& cells) {
    std::size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
}

std::optional<double> cell_number(std::string cell) {
    if (cell.starts_with(',') || cell.ends_with(',')) return std::nullopt;
    std::ranges::replace(cell, ',', '.');
    return fortran_number(std::move(cell));
}

std::size_t count_numbers(const Cells& cells) {
    return std::ranges::count_if(cells, [](const auto& cell) { return cell_number(cell).has_value(); });
}

bool may_be_grouped(std::string_view number) {
    if (number.starts_with('-') || number.starts_with('+')) number.remove_prefix(1);
    const auto mark = number.find_first_not_of(digits);
    return mark >= 1 && mark <= 3 && number[0] != '0' && number.size() == mark + 4 &&
           number.find_last_not_of(digits) == mark;
}

}  // namespace flumen::config
