// series.csv: a row of numbers for each recorded step, in digits that read back exactly.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/files.hpp"

namespace flumen::io {

class SeriesFile {
public:
    /// `columns` are those after `step`.
    SeriesFile(fs::path path, std::vector<std::string> columns)
        : path_(std::move(path)), columns_(std::move(columns)) {}

    bool goes_beyond(std::int64_t step) const;
    /// Keeps the rows before `step`.
    /// A column that is new stays empty in the old rows; one that is gone is kept, and stays empty in the new.
    void start_at(std::int64_t step);
    void append(std::int64_t step, const std::vector<double>& values) const;
    void flush() const { flush_to_disk(path_); }

private:
    fs::path path_;
    std::vector<std::string> columns_;
    std::vector<std::string> header_;
    std::vector<std::size_t> places_;  // of each column in the header
};

}  // namespace flumen::io
