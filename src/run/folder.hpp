// The run folder. Only the root rank uses this class to change it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "config/case.hpp"
#include "io/files.hpp"

namespace flumen::run {

namespace fs = std::filesystem;

class RunFolder {
public:
    explicit RunFolder(fs::path path) : path_(std::move(path)) {}
    ~RunFolder();
    RunFolder(const RunFolder&) = delete;
    RunFolder& operator=(const RunFolder&) = delete;

    const fs::path& path() const { return path_; }
    fs::path case_file() const { return path_ / "case.toml"; }
    fs::path history() const { return path_ / "history.jsonl"; }
    fs::path series() const { return path_ / "series.csv"; }
    fs::path summary() const { return path_ / "summary.json"; }
    fs::path log() const { return path_ / "log.txt"; }
    fs::path stop_file() const { return path_ / "STOP"; }
    fs::path snapshot_folder() const { return path_ / "snapshots"; }
    fs::path checkpoint(std::int64_t step) const;
    fs::path capture(const std::string& launch, std::int64_t step) const;
    static std::string with_step(const std::string& name, std::int64_t step);

    bool holds_run() const { return fs::exists(history()); }
    /// By step.
    std::multimap<std::int64_t, fs::path> checkpoints() const;
    std::multimap<std::int64_t, fs::path> snapshots() const;

    /// Throws if a run's files would replace someone else's.
    void refuse_foreign_files() const;
    /// Creates the folder, and keeps other jobs out until this process ends, however it ends.
    void lock();

    /// Removes the results of the run that is there, and nothing else.
    void clear() const;
    void write_case(const config::Case& settings) const;
    void write_tables(const std::map<std::string, std::string>& tables) const;
    void keep_newest_checkpoints(std::int64_t count) const;

    void remove_unfinished_checkpoints() const;
    /// Moves what was written after `step` into a new folder under superseded/, and returns that, if there was any.
    /// The series and the tables are only copied.
    std::optional<fs::path> set_aside_after(std::int64_t step, bool series_goes_beyond) const;

private:
    fs::path lock_file() const { return path_ / ".flumen-lock"; }

    fs::path path_;
    int lock_ = -1;
};

}  // namespace flumen::run
