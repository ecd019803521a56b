// Words as Fortran programs write and read them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flumen::config {

/// Takes the next word of a run of numbers, in which fixed columns let a sign touch the number before it. Empty at the
/// end of the text.
std::string_view take_fortran_word(std::string_view& rest);

/// .true., T and so on, in any letter case.
std::optional<bool> fortran_logical(std::string_view word);

/// Parted by blanks and commas, as Fortran's lists are. Double quotes are dropped.
std::vector<std::string> words_of(std::string text);

}  // namespace flumen::config
