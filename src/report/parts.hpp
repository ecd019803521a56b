// Each solver's parts of the report. They know the names in its files, and none of its code.
#pragma once

#include "analysis/run.hpp"
#include "report/page.hpp"
#include "report/pictures.hpp"

namespace flumen::report {

struct Subject {
    const analysis::Run& run;
    Table series;

    /// The last of the first output. Throws an InputError if there is none yet.
    std::unique_ptr<Snapshot> snapshot() const { return Snapshot::open(run.snapshot()); }
};

struct Part {
    const char* heading;
    void (*add)(Page& page, const Subject& subject);
};

using Parts = std::vector<Part>;

Parts amr_parts();
Parts les_parts();
Parts edge_parts();
Parts gk_parts();
Parts xmhd_parts();

/// Those of `names` that the snapshot has.
Names among_fields(const Snapshot& snapshot, Names names);
/// The columns whose names end so.
Names columns_ending(const Table& table, const std::string& end);
/// Of each column from its first value, over that value.
Figure relative_changes(const std::string& title, Table series, const Names& names);

}  // namespace flumen::report
