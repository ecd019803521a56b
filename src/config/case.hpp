// A case file with its overrides, checked against a solver's keys.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "config/formula.hpp"
#include "config/schema.hpp"
#include "config/section.hpp"
#include "config/value.hpp"

namespace flumen::config {

struct CaseSource {
    std::string text;
    std::string name;                 // for messages
    std::filesystem::path directory;  // paths in the case are relative to it
    std::vector<std::string> overrides;
    std::map<std::string, std::string> files{};  // that it names and that are not yet on the disk

    static CaseSource from_file(const std::filesystem::path& path, std::vector<std::string> overrides = {});
};

/// Throws an InputError for an unknown solver.
using SchemaOfSolver = std::function<Schema(const std::string& solver)>;

class Case {
public:
    /// Throws one InputError that lists every unknown key and every bad value.
    Case(CaseSource source, const SchemaOfSolver& schema_of);
    Case(const Case&) = delete;
    Case& operator=(const Case&) = delete;

    const std::string& solver() const { return schema_.solver; }
    const CaseSource& source() const { return source_; }

    /// The keys above the tables.
    Section top() { return {*this, root_, ""}; }
    Section table(const std::string& name);
    /// The entries of a repeated table. With none given, and `at_least_one`, an entry of defaults.
    std::vector<Section> entries(const std::string& name, bool at_least_one = false);

    /// Call once all has been read: a key that nothing read has no effect, which is an error.
    void refuse_unused_keys() const;

    /// With the defaults that were read filled in, and files named as in `inputs()`.
    std::string to_toml() const { return format_document(root_); }
    /// The files that the case names: path within the run folder, and content.
    const std::map<std::string, std::string>& inputs() const { return inputs_; }
    /// The values of the keys that a resumed run cannot change; "nothing" for one that is left out.
    const std::map<std::string, std::string>& fixed_values() const { return fixed_values_; }

private:
    friend class Section;

    void apply_override(const std::string& assignment);
    Value& entry_to_override(const std::vector<std::string>& parts, const std::string& origin);
    void normalise(Value& member) const;
    void resolve_constant(const Value& constant, std::vector<std::string>& pending);
    std::vector<std::string> find_errors();
    void find_errors_in(const std::string& table, Value& entry, std::vector<std::string>& errors);

    /// Reads a file that the case names, and points `name` at its copy in the run folder.
    InputFile take_input(Value& name);

    CaseSource source_;
    Schema schema_;
    Value root_;
    Constants constants_;
    std::map<std::string, std::string> inputs_;
    std::map<std::string, std::string> fixed_values_;
};

}  // namespace flumen::config
