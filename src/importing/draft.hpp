// The case that an import writes, line by line, with the place that each line came from.
#pragma once

#include <fmt/ranges.h>

#include "config/entries.hpp"
#include "run/solver.hpp"

namespace flumen::importing {

class Draft {
public:
    /// Side files start with `prefix`, and `source` is blamed for a line that no key gave.
    Draft(std::string prefix, std::string source, const std::string& title, const std::string& solver);

    /// The next line came from these places.
    config::Trail& trail() { return trail_; }
    void note(std::string text) { result_.notes.push_back(std::move(text)); }
    run::ImportedCase& result() { return result_; }

    /// "[mesh]" or "[[probe]]".
    void table(const std::string& heading);
    /// Numbers, flags, texts and lists of them.
    template <class T>
    void set(const std::string& key, const T& value) {
        if constexpr (std::is_convertible_v<T, std::string>)
            set_toml(key, quoted(value));
        else
            set_toml(key, fmt::format("{}", value));
    }
    void set_toml(const std::string& key, const std::string& toml);
    static std::string quoted(const std::string& text);

    /// Adds a CSV file beside the case, and returns its name in quotes.
    std::string add_file(const std::string& name, const std::string& header,
                         const std::vector<std::vector<double>>& rows);
    /// Likewise for rows that start with a time. Returns each further column as the value of a key, a function of `of`.
    std::vector<std::string> add_time_table(const std::string& name, const std::vector<std::string>& columns,
                                            const std::vector<std::vector<double>>& rows, const std::string& of = "t");

private:
    void add_line(const std::string& line);

    std::string prefix_, source_;
    config::Trail trail_;
    run::ImportedCase result_;
};

}  // namespace flumen::importing
