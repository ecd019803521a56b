// What slice, stats and export share: the choice of a snapshot and of a part of it, and the file that they write.
#pragma once

#include "analysis/export.hpp"
#include "cli/commands.hpp"
#include "drawing/figure.hpp"

namespace flumen::cli {

struct Source {
    std::string path;
    std::vector<std::string> fields;
    std::string output;
    std::string step;
    std::string level;
    std::vector<std::string> places;

    void add_to(const Command& command, const std::string& fields_help);
    std::unique_ptr<analysis::Snapshot> open() const;
    analysis::Selection selection() const;
    /// As the snapshot spells them, each once. With none given, all.
    analysis::Names fields_of(const analysis::Snapshot& snapshot) const;
};

/// A file appears under its name only when it is whole.
struct Target {
    std::string path;  // empty for CSV on standard output
    bool force = false;
    bool logarithmic = false;
    bool linear = false;
    std::string range;

    void add_to(const Command& command, const std::string& default_help);
    /// Throws an InputError for an unknown suffix.
    bool is_picture() const;
    /// With the scale of values that the options ask for.
    void styled(drawing::Style& style) const;
    /// For a result that has no such scale.
    void refuse_style() const;

    void write(const drawing::Figure& figure) const;
    void write(const analysis::Snapshot& source, const std::function<void(analysis::Sink&)>& fill) const;
};

/// For a picture or a report, which may take the place of an older one.
void write_picture(const std::filesystem::path& path, const std::string& content);

}  // namespace flumen::cli
