// One line of a table: its comment, its cells and their numbers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flumen::config {

using Cells = std::vector<std::string>;

/// What may part the cells of a line. A blank stands for any run of blanks and tabs.
inline constexpr std::string_view separators = "\t;|, ";

/// What comes before a comment, which starts with # or !, or with % if it fills the line.
std::string_view without_comment(std::string_view line);

/// Without their quotes, and the blanks at their ends.
Cells cells_of(std::string_view line, char separator);
/// The count of cells without the empty ones at the end.
std::size_t filled_width(const Cells& cells);

/// Also reads a decimal comma.
std::optional<double> cell_number(std::string cell);
std::size_t count_numbers(const Cells& cells);

/// Whether the point or comma of a number such as 3.300 could part its thousands.
bool may_be_grouped(std::string_view number);

}  // namespace flumen::config
