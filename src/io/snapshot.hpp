// What every solver's snapshots have in common.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "exec/field_set.hpp"
#include "io/files.hpp"

namespace flumen::io {

inline constexpr int snapshot_format = 1;

/// Where a snapshot keeps its description: a dataset of an HDF5 file, or a file in its folder.
inline constexpr const char* description_dataset = "/flumen/description";
inline constexpr const char* description_file = "flumen.json";

struct SnapshotInfo {
    fs::path folder;
    std::string name;  // of the output, with the step
    std::string solver;
    std::string written_by;
    std::string case_text;
    std::int64_t step = 0;
    double time = 0;

    /// As JSON. `sizes` are the solver's own, such as the cells of each level.
    std::string describe(const std::vector<exec::FieldInfo>& fields,
                         const std::map<std::string, std::vector<double>>& sizes) const;
};

/// Adds a file to the list, `<output>.<type>.series`, through which ParaView opens snapshots with their times.
void add_to_time_series(const fs::path& snapshot, const std::string& output, double time);
/// Drops the entries of such a list whose files are gone.
void prune_time_series(const fs::path& list);

}  // namespace flumen::io
