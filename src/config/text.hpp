// Small helpers for reading and writing text that people type.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace flumen::config {

/// The whole of a small input file, without a byte-order mark.
std::string read_text(const std::filesystem::path& path);

std::vector<std::string> split(std::string_view text, char separator);
/// With Unix, Windows or old Mac line ends; a line may keep its carriage return.
std::vector<std::string> lines_of(std::string text);
std::string trimmed(std::string_view text);
std::string lower_case(std::string_view text);

/// The number that all of `text` spells, if it does.
std::optional<double> to_number(std::string_view text);
/// Likewise, and also Fortran's 1.5d3.
std::optional<double> fortran_number(std::string text);

/// Letters, digits and underscores, not starting with a digit.
bool is_identifier(std::string_view text);

/// `; did you mean "gamma"?` if a known word is close, else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

/// `; did you mean ...?` or, with no close word, `; known: a, b`.
std::string suggestion_or_list(std::string_view word, const std::vector<std::string>& known);

std::string format_bytes(double bytes);

}  // namespace flumen::config
