// Typed access to one table of a case.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "config/formula.hpp"
#include "config/schema.hpp"
#include "config/value.hpp"

namespace flumen::config {

class Case;

struct InputFile {
    std::string name;  // as typed, for messages
    std::string content;
};

/// Reading a key marks it as used, and fills in its default.
class Section {
public:
    Section(Case& owner, Value& table, std::string name, int entry = -1)
        : case_(&owner), table_(&table), name_(std::move(name)), entry_(entry) {}

    bool has(const std::string& key) const { return table_->find(key) != nullptr; }
    /// A default that depends on other keys, as TOML.
    void set_default(const std::string& key, const std::string& toml) const;

    bool flag(const std::string& key) const;
    std::int64_t integer(const std::string& key) const { return static_cast<std::int64_t>(number(key)); }
    /// Also reads a duration, in seconds.
    double number(const std::string& key) const { return numbers(key).front(); }
    /// For a key that has no default.
    double number_or(const std::string& key, double otherwise) const { return has(key) ? number(key) : otherwise; }
    std::string text(const std::string& key) const { return texts(key).front(); }
    Formula field(const std::string& key) const { return fields(key).front(); }
    InputFile file(const std::string& key) const { return files(key).front(); }
    /// Made absolute.
    std::filesystem::path path(const std::string& key) const;

    std::vector<double> numbers(const std::string& key) const;
    std::vector<std::string> texts(const std::string& key) const;
    std::vector<Formula> fields(const std::string& key) const;
    std::vector<InputFile> files(const std::string& key) const;
    /// These refuse another count. `which` says what they stand for, as in "for x and y".
    std::vector<double> numbers(const std::string& key, std::size_t count, const std::string& which) const;
    std::vector<Formula> fields(const std::string& key, std::size_t count, const std::string& which) const;
    /// Each item is one name for both, or a list of two.
    std::vector<std::array<std::string, 2>> text_pairs(const std::string& key) const;

    /// "file:line: table.key", to open a message.
    std::string place(const std::string& key) const;
    /// Throws an InputError that names the key and its line.
    [[noreturn]] void refuse(const std::string& key, const std::string& cause) const;

private:
    friend class Case;

    std::string path_of(const std::string& key) const { return name_.empty() ? key : name_ + "." + key; }
    const Key& declaration(const std::string& key) const;
    Value& use(const std::string& key) const;
    void remember(const Key& key, const std::string& value) const;

    void check(const Key& key, Value& value) const;
    double to_number(const Key& key, const Value& value) const;
    Formula to_formula(const Key& key, const Value& value) const;
    Formula to_field(const Key& key, Value& value) const;

    Case* case_;
    Value* table_;
    std::string name_;
    int entry_;
};

}  // namespace flumen::config
