// A run folder, which a job may still be writing.
#pragma once

#include "analysis/snapshot.hpp"

namespace flumen::analysis {

class Run {
public:
    explicit Run(fs::path folder);

    const fs::path& folder() const { return folder_; }
    const Document& settings() const { return settings_; }
    /// Empty before the first step.
    const Document& summary() const { return summary_; }
    const Units& units() const { return units_; }
    std::string solver() const;

    Table series() const;
    /// Those of tables/, and those beside the newest snapshot, without their suffix.
    Names table_names() const;
    /// Empty if the run has none of that name.
    Table table(const std::string& name) const;

    /// The [[output]]s that have written a VTKHDF snapshot, in the order of the case.
    const Names& outputs() const { return outputs_; }
    /// By step. Without a name, those of the first output.
    const std::map<std::int64_t, fs::path>& snapshots(const std::string& output = "") const;
    /// Without a step, the last.
    fs::path snapshot(const std::string& output = "", std::optional<std::int64_t> step = {}) const;

private:
    void find_files();
    Table read(const fs::path& csv, const std::string& name) const;

    fs::path folder_;
    Document settings_;
    Document summary_;
    Units units_;
    Names outputs_;
    std::map<std::string, std::map<std::int64_t, fs::path>> snapshots_;
    std::map<std::string, fs::path> tables_;
};

}  // namespace flumen::analysis
