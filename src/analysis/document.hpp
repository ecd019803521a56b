// A case or a JSON file that a run has written, read without its solver's keys.
#pragma once

#include <optional>

#include "analysis/data.hpp"
#include "config/formula.hpp"
#include "config/value.hpp"

namespace flumen::analysis {

/// Paths are dotted, and a number in one picks from a list: "disks.0.at.2".
class Document {
public:
    Document() = default;
    static Document from_json(const std::string& text, const fs::path& source);
    static Document from_toml(const std::string& text, const fs::path& source);

    bool has(const std::string& path) const { return find(path) != nullptr; }
    /// Empty if it is absent or no text.
    std::string text(const std::string& path) const;
    /// A formula of the constants counts as a number.
    std::optional<double> number(const std::string& path) const;
    /// Throws an InputError if it is absent.
    double required(const std::string& path) const;
    /// Of a table's members.
    Names names(const std::string& path) const;
    /// Of a list or a table.
    int size(const std::string& path) const;

private:
    const config::Value* find(const std::string& path) const;

    config::Value root_;
    config::Constants constants_;
    std::string source_;
};

}  // namespace flumen::analysis
