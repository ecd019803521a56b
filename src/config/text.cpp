#include "config/text.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <fstream>
#include <numeric>
#include <ranges>
#include <system_error>

#include "config/error.hpp"

namespace flumen::config {
namespace {

constexpr std::uintmax_t largest_text_bytes = 64 << 20;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string read_text(const std::filesystem::path& path) {
    std::error_code problem;
    const auto size = std::filesystem::file_size(path, problem);
    if (problem) throw InputError("{}: cannot be read: {}", path.string(), problem.message());
    if (size > largest_text_bytes)
        throw InputError("{}: larger than the limit of {} for a text input", path.string(),
                         format_bytes(largest_text_bytes));
    std::string text(size, '\0');
    if (!std::ifstream(path, std::ios::binary).read(text.data(), static_cast<std::streamsize>(size)))
        throw InputError("{}: cannot be read: {}", path.string(), std::generic_category().message(errno));
    if (text.find('\0') != std::string::npos) throw InputError("{}: not UTF-8 text; save it as UTF-8", path.string());
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (const auto part : std::views::split(text, separator)) parts.emplace_back(part.begin(), part.end());
    return parts;
}

std::vector<std::string> lines_of(std::string text) {
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    return split(text, '\n');
}

std::string trimmed(std::string_view text) {
    const auto first = text.find_first_not_of(" \t\r\n");
    if (first == std::string_view::npos) return {};
    return std::string(text.substr(first, text.find_last_not_of(" \t\r\n") - first + 1));
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    return lower;
}

std::optional<double> to_number(std::string_view text) {
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    double number = 0;
    const auto [end, problem] = std::from_chars(text.begin(), text.end(), number);
    if (problem != std::errc{} || end != text.end()) return std::nullopt;
    return number;
}

std::optional<double> fortran_number(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    // Fortran writes an exponent of three digits without its letter.
    if (const auto sign = text.find_last_of("+-"); sign != std::string::npos && sign + 4 == text.size() &&
                                                   text.find('.') < sign && text[sign - 1] != 'e' &&
                                                   text[sign - 1] != 'E')
        text.insert(sign, "e");
    return to_number(text);
}

bool is_identifier(std::string_view text) {
    return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 &&
           std::ranges::all_of(text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
    std::string best;
    std::size_t least = std::min<std::size_t>(word.size(), 2 + word.size() / 4);
    for (const auto& candidate : known) {
        const auto distance = edit_distance(lower_case(word), lower_case(candidate));
        if (distance < least) std::tie(least, best) = std::pair(distance, candidate);
    }
    return best.empty() ? "" : fmt::format("; did you mean \"{}\"?", best);
}

std::string suggestion_or_list(std::string_view word, const std::vector<std::string>& known) {
    const auto close = suggestion(word, known);
    return !close.empty() || known.empty() ? close : fmt::format("; known: {}", fmt::join(known, ", "));
}

std::string format_bytes(double bytes) {
    constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB"};
    std::size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
    return fmt::format("{:.3g} {}", bytes, units[unit]);
}

}  // namespace flumen::config
