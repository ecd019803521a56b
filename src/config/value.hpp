// A TOML document as a tree that remembers where each value came from.
#pragma once

#include <cstdint>
#include <list>
#include <string>
#include <string_view>

namespace flumen::config {

struct Value {
    enum class Kind : std::uint8_t { flag, integer, real, text, list, table };

    Kind kind = Kind::table;
    bool flag = false;
    std::int64_t integer = 0;
    double real = 0;
    std::string text;
    std::list<Value> items;  // of a list or a table; adding one moves no other

    std::string name;        // within the parent table
    std::string origin;      // "file:line" or "--set ..."
    std::string typed_path;  // of a file, once `text` names its copy in the run folder
    bool used = false;

    bool is(Kind other) const { return kind == other; }
    Value* find(std::string_view key);
    const Value* find(std::string_view key) const;
    /// Adds or replaces a member of a table.
    Value& set(const std::string& key, Value value);
    /// As it would stand on the right of `=`.
    std::string to_toml() const;
};

Value parse_document(const std::string& text, const std::string& file_name);

/// A TOML value or, failing that, the bare string.
Value parse_value(const std::string& text, const std::string& origin);

std::string format_document(const Value& root);

}  // namespace flumen::config
