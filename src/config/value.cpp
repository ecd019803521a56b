#include "config/value.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <toml.hpp>
#include <vector>

#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::config {
namespace {

using Kind = Value::Kind;
using Toml = toml::ordered_value;

// toml11 recurses once for each bracket and each dot of a key, and searches a table for each new key.
constexpr int deepest_nesting = 100;
constexpr int most_keys = 2000;

/// The place of the last letter of the comment or the string that starts at `at`.
std::size_t end_of_text(std::string_view text, std::size_t at) {
    const char mark = text[at];
    if (mark == '#') return std::min(text.find('\n', at), text.size()) - 1;
    const std::string_view quotes = text.substr(at, text.substr(at, 3) == std::string(3, mark) ? 3 : 1);
    for (at += quotes.size(); at < text.size() && !text.substr(at).starts_with(quotes); ++at) {
        if (text[at] == '\n' && quotes.size() == 1) return at;
        if (text[at] == '\\' && mark == '"') ++at;
    }
    return quotes.size() == 1 ? at : std::min(text.find_first_not_of(mark, at), text.size()) - 1;
}

void refuse_past_limits(const std::string& text, const std::string& source) {
    int depth = 0;
    int dots = 0;
    int keys = 0;
    char last = '\n';  // that is not a blank
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char c = text[at];
        const auto refuse = [&](const std::string& cause) {
            throw InputError("{}:{}: {}", source, 1 + std::ranges::count(text.substr(0, at), '\n'), cause);
        };
        if (c == '#' || c == '"' || c == '\'') at = end_of_text(text, at);
        if (c == '.') ++dots;
        if (c == ',' || c == '=' || c == '\n') dots = 0;
        if (c == '=' && depth == 0) ++keys;
        if (c == '[' && last == '\n' && depth == 0) keys = 0;
        if (c != ' ' && c != '\t') last = c;
        depth = std::max(0, depth + static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}'));
        if (depth + dots > deepest_nesting) refuse(fmt::format("this nests more than {} deep", deepest_nesting));
        if (keys > most_keys) refuse(fmt::format("a table may hold {} keys", most_keys));
    }
}

Value convert(const Toml& source, const std::string& place, bool with_line) {
    Value value;
    value.origin = with_line ? fmt::format("{}:{}", place, source.location().first_line_number()) : place;
    if (source.is_boolean()) {
        value.kind = Kind::flag;
        value.flag = source.as_boolean();
    } else if (source.is_integer()) {
        value.kind = Kind::integer;
        value.integer = source.as_integer();
    } else if (source.is_floating()) {
        value.kind = Kind::real;
        value.real = source.as_floating();
    } else if (source.is_array()) {
        value.kind = Kind::list;
        for (const auto& item : source.as_array()) value.items.push_back(convert(item, place, with_line));
    } else if (source.is_table()) {
        for (const auto& [key, item] : source.as_table())
            value.items.emplace_back(convert(item, place, with_line)).name = key;
    } else {
        value.kind = Kind::text;  // a bare 11:30:00 is a time of day to TOML, and a duration to us
        value.text = source.is_string() ? source.as_string() : toml::format(source);
    }
    return value;
}

bool is_list_of_tables(const Value& value) {
    return value.is(Kind::list) && !value.items.empty() && value.items.front().is(Kind::table);
}

void append_members(std::string& out, const Value& table) {
    for (const auto& item : table.items) out += fmt::format("{} = {}\n", item.name, item.to_toml());
}

}  // namespace

Value* Value::find(std::string_view key) {
    const auto found = std::ranges::find(items, key, &Value::name);
    return found == items.end() ? nullptr : &*found;
}

const Value* Value::find(std::string_view key) const { return const_cast<Value*>(this)->find(key); }

Value& Value::set(const std::string& key, Value value) {
    value.name = key;
    Value* old = find(key);
    return old != nullptr ? (*old = std::move(value)) : items.emplace_back(std::move(value));
}

std::string Value::to_toml() const {
    std::vector<std::string> parts;
    for (const auto& item : items) parts.push_back((is(Kind::table) ? item.name + " = " : "") + item.to_toml());
    switch (kind) {
        case Kind::flag: return flag ? "true" : "false";
        case Kind::integer: return std::to_string(integer);
        case Kind::real: {
            const auto digits = fmt::format("{}", real);
            return digits.find_first_of(".en") == std::string::npos ? digits + ".0" : digits;
        }
        case Kind::text: return toml::format(Toml(text));
        case Kind::list: return fmt::format("[{}]", fmt::join(parts, ", "));
        case Kind::table: break;
    }
    return fmt::format("{{ {} }}", fmt::join(parts, ", "));
}

Value parse_document(const std::string& text, const std::string& file_name) {
    refuse_past_limits(text, file_name);
    std::vector<unsigned char> bytes(text.begin(), text.end());
    const auto parsed = toml::try_parse<toml::ordered_type_config>(std::move(bytes), file_name);
    if (parsed.is_ok()) return convert(parsed.unwrap(), file_name, true);
    const auto& error = parsed.unwrap_err().front();
    const auto line = error.locations().empty() ? 1 : error.locations().back().first.first_line_number();
    throw InputError("{}:{}: not valid TOML\n{}", file_name, line, trimmed(toml::format_error(error)));
}

Value parse_value(const std::string& text, const std::string& origin) {
    refuse_past_limits(text, origin);
    const auto parsed = toml::try_parse_str<toml::ordered_type_config>("value = " + text);
    const bool is_toml = parsed.is_ok() && parsed.unwrap().size() == 1;
    return convert(is_toml ? parsed.unwrap().at("value") : Toml(text), origin, false);
}

std::string format_document(const Value& root) {
    std::string head;
    std::string body;
    for (const auto& item : root.items) {
        if (item.is(Kind::table)) {
            if (item.items.empty()) continue;
            body += fmt::format("\n[{}]\n", item.name);
            append_members(body, item);
        } else if (is_list_of_tables(item)) {
            for (const auto& entry : item.items) {
                body += fmt::format("\n[[{}]]\n", item.name);
                append_members(body, entry);
            }
        } else {
            head += fmt::format("{} = {}\n", item.name, item.to_toml());
        }
    }
    return head + body;
}

}  // namespace flumen::config
