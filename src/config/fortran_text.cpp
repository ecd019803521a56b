#include "config/fortran_text.hpp"

#include <algorithm>
#include <iterator>
#include <sstream>

#include "config/text.hpp"

namespace flumen::config {

std::string_view take_fortran_word(std::string_view& rest) {
    constexpr std::string_view blanks = " \t\r\n,";
    rest.remove_prefix(std::min(rest.find_first_not_of(blanks), rest.size()));
    const auto is_among = [&](std::size_t at, std::string_view letters) {
        return at < rest.size() && letters.find(rest[at]) != std::string_view::npos;
    };
    // An exponent of three digits has no E.
    const auto signs_exponent = [&](std::size_t at) {
        const auto after = rest.substr(at + 1, 4);
        return is_among(at - 1, "EeDd") ||
               (std::min(after.find_first_not_of("0123456789"), after.size()) == 3 && !is_among(at + 4, "."));
    };
    std::size_t end = std::min<std::size_t>(1, rest.size());
    while (end < rest.size() && !is_among(end, blanks) && (!is_among(end, "+-") || signs_exponent(end))) ++end;
    const auto word = rest.substr(0, end);
    rest.remove_prefix(end);
    return word;
}

std::optional<bool> fortran_logical(std::string_view word) {
    std::string bare = lower_case(word);
    std::erase(bare, '.');
    if (bare != "t" && bare != "true" && bare != "f" && bare != "false") return std::nullopt;
    return bare[0] == 't';
}

std::vector<std::string> words_of(std::string text) {
    std::ranges::replace_if(text, [](char c) { return c == ',' || c == '"'; }, ' ');
    std::istringstream stream(text);
    return {std::istream_iterator<std::string>(stream), {}};
}

}  // namespace flumen::config
