// Snapshots whose planes each hold their own choice of the cells of one lattice.
#include <algorithm>
#include <cmath>

#include "analysis/snapshot.hpp"
#include "config/error.hpp"

namespace flumen::analysis {
namespace {

class Lattice : public Snapshot {
public:
    explicit Lattice(std::unique_ptr<Hdf5Reader> file) : Snapshot(std::move(file)) {
        for (const double count : file_->read("/flumen/mesh/counts"))
            starts_.push_back(starts_.back() + static_cast<std::int64_t>(count));
        for (const int n : {0, 1}) {
            Range bounds{HUGE_VAL, -HUGE_VAL};
            for (std::int64_t first = 0; first < starts_.back(); first += batch_rows)
                for (const double place : read(places[n], first, starts_.back()))
                    bounds = {std::min(bounds.lower, place), std::max(bounds.upper, place)};
            const double step = description_.json.required(fmt::format("spacing.{}", n));
            const double cells = std::round((bounds.upper - bounds.lower) / step) + 1;
            if (!(cells >= 1 && cells < 1 << 30)) file_->damaged(places[n]);
            stored_.end[n] = static_cast<std::int64_t>(cells);
            lattice_.push_back({{units_.axes()[n], units_.length()}, bounds.lower - step / 2, step, stored_.end[n]});
        }
        const Axis third = planes();
        if (third.count != std::ssize(starts_) - 1) file_->damaged("/flumen/mesh/counts");
        stored_.end[2] = third.count;
        if (third.count > 1) lattice_.push_back(third);
    }

    bool is_grid() const override { return false; }

    void for_each_batch(const Names& fields, const Selection& selection,
                        const std::function<void(const Table&)>& take) const override {
        for_each_part(box_of(selection), [&](const Part& part) {
            Table batch;
            const auto add = [&](const Quantity& quantity, const std::string& dataset) {
                batch.columns.push_back({quantity, picked(dataset, part)});
            };
            for (const int n : {0, 1}) add(lattice_[n], places[n]);
            if (lattice_.size() == 3)
                batch.columns.push_back({lattice_[2], Values(part.rows.size(), lattice_[2].centre(part.plane))});
            for (const std::string name : {"psi", "rho"}) add({name, "1"}, "/flumen/mesh/" + name);
            add(volume(), "/flumen/mesh/volume");
            for (const auto& name : fields) add(field(name), "/VTKHDF/CellData/" + field(name).name);
            take(batch);
        });
    }

    std::vector<Polyline> outline(const Selection& /*selection*/, int /*across*/, int /*up*/) const override {
        throw InputError("{}: is one uniform grid, with no blocks to outline", path().string());
    }

private:
    static constexpr std::array places{"/flumen/mesh/R", "/flumen/mesh/Z"};

    /// A stretch of one plane's list, and those of its rows that lie in a box.
    struct Part {
        std::int64_t plane;
        std::int64_t first;
        std::vector<std::size_t> rows{};
        std::vector<std::int64_t> cells{};  // of the box's plane
    };

    Values read(const std::string& dataset, std::int64_t first, std::int64_t end) const {
        return file_->read(dataset, {first}, {std::min<std::int64_t>(batch_rows, end - first)});
    }

    Values picked(const std::string& dataset, const Part& part) const {
        Values values = read(dataset, part.first, starts_[part.plane + 1]);
        for (std::size_t n = 0; n < part.rows.size(); ++n) values[n] = values[part.rows[n]];
        values.resize(part.rows.size());
        return values;
    }

    void for_each_part(const Box& box, const std::function<void(const Part&)>& take) const {
        for (std::int64_t plane = box.first[2]; plane < box.end[2]; ++plane)
            for (std::int64_t first = starts_[plane]; first < starts_[plane + 1]; first += batch_rows) {
                const Values x = read(places[0], first, starts_[plane + 1]);
                const Values y = read(places[1], first, starts_[plane + 1]);
                const auto index = [&](double place, int n) {
                    return std::llround((place - lattice_[n].centre(box.first[n])) / lattice_[n].step);
                };
                Part part{plane, first};
                for (std::size_t row = 0; row < x.size(); ++row) {
                    const std::int64_t i = index(x[row], 0);
                    const std::int64_t j = index(y[row], 1);
                    if (i < 0 || i >= box.count(0) || j < 0 || j >= box.count(1)) continue;
                    part.rows.push_back(row);
                    part.cells.push_back(j * box.count(0) + i);
                }
                if (!part.rows.empty()) take(part);
            }
    }

    void fill(Raster& raster, const Box& box, const std::vector<int>& along, Reduction /*reduction*/) const override {
        Values samples(along.empty() ? 0 : raster.values.size());
        for_each_part(box, [&](const Part& part) {
            const Values values = picked("/VTKHDF/CellData/" + raster.name, part);
            const std::int64_t layer = along.empty() ? (part.plane - box.first[2]) * box.count(0) * box.count(1) : 0;
            for (std::size_t n = 0; n < values.size(); ++n) {
                double& mean = raster.values[layer + part.cells[n]];
                const double count = along.empty() ? 1 : ++samples[part.cells[n]];
                mean = count == 1 ? values[n] : mean + (values[n] - mean) / count;
            }
        });
    }

    std::vector<std::int64_t> starts_{0};  // of each plane in the lists, and their end
};

}  // namespace

std::unique_ptr<Snapshot> open_lattice(std::unique_ptr<Hdf5Reader> file) {
    return std::make_unique<Lattice>(std::move(file));
}

}  // namespace flumen::analysis
