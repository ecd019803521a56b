#include "analysis/export.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <set>

#include "analysis/reductions.hpp"
#include "config/error.hpp"

namespace flumen::analysis {
namespace {

constexpr double most_exported_cells = 1LL << 34;
constexpr double values_a_slab = 1 << 22;

class CsvSink : public Sink {
public:
    explicit CsvSink(fs::path path) : path_(std::move(path)) {
        if (!path_.empty()) file_.open(path_);
    }

    void append(const Table& table) override {
        fmt::memory_buffer text;
        const auto end_cell = [&](const Column& column) {
            text.push_back(&column == &table.columns.back() ? '\n' : ',');
        };
        if (!std::exchange(has_header_, true))
            for (const Column& column : table.columns) {
                text.append(column.name);
                end_cell(column);
            }
        for (std::size_t row = 0; row < table.rows(); ++row) {
            for (const Column& column : table.columns) {
                if (!std::isnan(column.values[row])) fmt::format_to(fmt::appender(text), "{}", column.values[row]);
                end_cell(column);
            }
            if (text.size() > 1 << 16) write(text);
        }
        write(text);
    }

    void append(const std::vector<Raster>& rasters) override { append(joined(rasters)); }

    void finish() override {
        if (!stream().flush())
            throw RunError("{}: cannot be written: {}", path_.empty() ? "standard output" : path_.string(),
                           std::generic_category().message(errno));
    }

private:
    std::ostream& stream() { return path_.empty() ? std::cout : file_; }

    void write(fmt::memory_buffer& text) {
        if (!stream().write(text.data(), static_cast<std::streamsize>(text.size()))) finish();
        text.clear();
    }

    fs::path path_;
    std::ofstream file_;
    bool has_header_ = false;
};

class Hdf5Sink : public Sink {
public:
    Hdf5Sink(const fs::path& path, const Snapshot& source) : file_(path) {
        file_.set_attribute("/", "source", source.path().filename().string());
        file_.set_attribute("/", "step", static_cast<double>(source.description().step));
        file_.set_attribute("/", "time", source.description().time);
    }

    void append(const Table& table) override {
        for (const Column& column : table.columns) append(column);
    }

    void append(const std::vector<Raster>& rasters) override {
        std::set<std::string> lengthened;
        for (const Raster& raster : rasters) {
            Shape shape;
            Names names;
            for (const Axis& axis : raster.axes) {
                const bool grows = &axis == &raster.axes.back();
                if (grows ? lengthened.insert(axis.name).second : !file_.has(axis.name)) append(axis.centres());
                shape.insert(shape.begin(), axis.count);
                names.insert(names.begin(), axis.name);
            }
            const bool is_new = !file_.has(raster.name);
            file_.append(raster, shape, raster.values);
            if (is_new) file_.set_attribute(raster.name, "axes", fmt::format("{}", fmt::join(names, " ")));
        }
    }

    void finish() override { file_.flush(); }

private:
    void append(const Column& column) { file_.append(column, {std::ssize(column.values)}, column.values); }

    Hdf5Writer file_;
};

}  // namespace

std::unique_ptr<Sink> csv_sink(const fs::path& path) { return std::make_unique<CsvSink>(path); }

std::unique_ptr<Sink> hdf5_sink(const fs::path& path, const Snapshot& source) {
    return std::make_unique<Hdf5Sink>(path, source);
}

void export_resampled(const Snapshot& snapshot, const Names& fields, const Selection& selection, Sink& sink) {
    const auto axes = snapshot.axes(selection);
    double cells = 1;
    int last = 0;
    for (int n = 0; n < std::ssize(axes); ++n) {
        cells *= static_cast<double>(axes[n].count);
        if (axes[n].count > 1) last = n;
    }
    if (cells > most_exported_cells)
        throw InputError("{}: {:.3g} cells are more than the {:.3g} of an export; choose a region or a lower level",
                         snapshot.path().string(), cells, most_exported_cells);
    const Axis& cut = axes[last];
    const double layer_values = cells / static_cast<double>(cut.count) * static_cast<double>(fields.size());
    const auto layers = static_cast<std::int64_t>(std::clamp(values_a_slab / layer_values, 1.0, values_a_slab));

    Selection slab = selection;
    std::erase_if(slab.ranges, [&](const auto& range) { return snapshot.axis(range.first) == last; });
    for (std::int64_t first = 0; first < cut.count; first += layers) {
        slab.ranges[cut.name] = {cut.centre(first), cut.centre(std::min(first + layers, cut.count) - 1)};
        std::vector<Raster> rasters;
        for (const auto& field : fields) {
            auto& own = rasters.emplace_back(snapshot.resample(field, slab)).axes;
            for (int n = static_cast<int>(axes.size()) - 1; n >= 0; --n)
                if (axes[n].count == 1 && n != last) own.erase(own.begin() + n);
        }
        sink.append(rasters);
    }
}

}  // namespace flumen::analysis
