// A precursor that was run before: the snapshots of a strip or a plane, linear in time.
#include <nlohmann/json.hpp>

#include "analysis/hdf5.hpp"
#include "config/text.hpp"
#include "io/library_lock.hpp"
#include "solvers/les/inflow/strip.hpp"

namespace flumen::les {
namespace {

namespace fs = std::filesystem;

class Recording : public StripSource {
public:
    Recording(config::Case& settings, const Flow& flow, int columns)
        : table_(settings.table("inflow")), flow_(flow), columns_(columns), offset_(table_.number("time_offset")) {
        const fs::path list = table_.path("recording");
        try {
            const auto series = nlohmann::json::parse(config::read_text(list));
            for (const auto& entry : series.at("files"))
                frames_[entry.at("time").get<double>()] = list.parent_path() / entry.at("name").get<std::string>();
        } catch (const nlohmann::json::exception&) {
            table_.refuse("recording",
                          "must name the list that an [[output]] leaves, such as snapshots/inflow.vtkhdf.series");
        }
        if (frames_.size() < 2) table_.refuse("recording", "lists fewer than two snapshots");
        require_fit(analysis::Hdf5Reader(frames_.begin()->second));
        if (const auto time = settings.table("time"); time.has("end")) require_recorded(time.number("end"));
    }

    void start(const comm::Communicator& ranks) override {
        ranks_.emplace(ranks);
        for (auto& frame : held_)
            frame.values.assign_bytes(std::size_t{4} * flow_.grid.slab.count() * flow_.grid.ny * columns_, 0);
    }

    void fill(const Strip& strip, int fields, double time) override {
        require_recorded(time);
        const auto after = bracket(time + offset_);
        const auto before = std::prev(after);
        if (held_[0].time != before->first && held_[1].time == before->first) std::swap(held_[0], held_[1]);
        for (const auto& [held, wanted] : {std::pair{&held_[0], before}, std::pair{&held_[1], after}})
            if (std::exchange(held->time, wanted->first) != wanted->first)
                ranks_->together([&] { read(wanted->second, fields, held->values); });
        mix_strips(held_[0].values, held_[1].values, (time + offset_ - before->first) / (after->first - before->first),
                   strip);
    }

private:
    struct Frame {
        std::optional<double> time;
        exec::Array<double> values;
    };

    static std::string dataset(int field) {
        return std::string("/VTKHDF/PointData/") + std::array{"u", "v", "w_face", "temperature"}[field];
    }

    /// The first snapshot after that time, but neither the first of all nor beyond the last.
    std::map<double, fs::path>::const_iterator bracket(double time) const {
        const auto after = frames_.upper_bound(std::max(time, frames_.begin()->first));
        return after == frames_.end() ? std::prev(after) : after;
    }

    void require_recorded(double time) const {
        const double first = frames_.begin()->first, last = frames_.rbegin()->first, slack = 1e-9 * (last - first);
        if (time + offset_ < first - slack || time + offset_ > last + slack)
            table_.refuse("recording",
                          fmt::format("runs from t = {} to {}, and t = {} is needed; see inflow.time_offset", first,
                                      last, time + offset_));
    }

    void require_fit(const analysis::Hdf5Reader& file) const {
        const Grid& grid = flow_.grid;
        for (int field = 0; field < (flow_.heat.is_on ? 4 : 3); ++field)
            if (!file.has(dataset(field)))
                throw InputError("{}: has no {}, which the inflow needs", file.path().string(), dataset(field));
        const auto shape = file.shape(dataset(0));
        const auto spacing = file.attribute("/VTKHDF", "Spacing");
        const bool has_same_cells =
            spacing.size() == 3 &&
            std::hypot(spacing[0] / grid.dx - 1, spacing[1] / grid.dy - 1, spacing[2] / grid.dz - 1) < 1e-9;
        if (!has_same_cells || shape.size() != 3 || shape[0] != grid.nz || shape[1] != grid.ny ||
            file.text_attribute(dataset(0), "unit") != flow_.unit("m/s"))
            throw InputError("{}: an inflow must have this case's cells and units, over its whole width and height",
                             file.path().string());
    }

    /// The last columns go to the end of the fringe. If there are too few, the first stands for the rest.
    void read(const fs::path& path, int fields, exec::Array<double>& target) const {
        const std::scoped_lock lock(io::library_lock());
        const Grid& grid = flow_.grid;
        const analysis::Hdf5Reader file(path);
        require_fit(file);
        const auto stored = static_cast<int>(file.shape(dataset(0))[2]), taken = std::min(stored, columns_);
        std::vector<double> values(target.size());
        const Strip strip{values.data(), 0, columns_, grid.ny * columns_};
        for (int field = 0; field < fields; ++field) {
            const auto block =
                file.read(dataset(field), {grid.slab.first, 0, stored - taken}, {grid.slab.count(), grid.ny, taken});
            for (int row = 0; row < grid.slab.count() * grid.ny; ++row)
                for (int column = 0; column < columns_; ++column)
                    strip(row / grid.ny, field, row % grid.ny * columns_ + column) =
                        block[row * taken + std::max(0, column - (columns_ - taken))];
        }
        target.upload(values);
    }

    config::Section table_;
    const Flow& flow_;
    int columns_;
    double offset_;
    std::map<double, fs::path> frames_;
    std::array<Frame, 2> held_;
    std::optional<comm::Communicator> ranks_;
};

}  // namespace

std::vector<config::Key> recording_keys() {
    return {{.path = "inflow.recording",
             .type = config::Type::path,
             .help = "recorded: the list of another run's snapshots, such as snapshots/inflow.vtkhdf.series."},
            {.path = "inflow.time_offset",
             .help = "recorded: its time, less this run's.",
             .fallback = "0",
             .unit = "time"}};
}

std::unique_ptr<StripSource> read_recording(config::Case& settings, const Flow& flow, int columns) {
    return std::make_unique<Recording>(settings, flow, columns);
}

}  // namespace flumen::les
