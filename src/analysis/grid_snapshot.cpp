// Snapshots made of boxes of cells: a tree of blocks, or one uniform image.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

#include "analysis/snapshot.hpp"
#include "config/error.hpp"
#include "config/text.hpp"

namespace flumen::analysis {
namespace {

class GridSnapshot : public Snapshot {
public:
    bool is_grid() const override { return true; }

    void for_each_batch(const Names& fields, const Selection& selection,
                        const std::function<void(const Table&)>& take) const override {
        const Box box = box_of(selection);
        const int dimensions = static_cast<int>(lattice_.size());
        Table batch;
        for (const Axis& each : lattice_) batch.columns.push_back({{each.name, each.unit}});
        if (deepest_level_ > 0) batch.columns.push_back({{"level", "1"}});
        batch.columns.push_back({volume()});
        const std::size_t places = batch.columns.size();
        Names names;
        for (const auto& name : fields) names.push_back(batch.columns.emplace_back(Column{field(name)}).name);
        for (std::size_t n = 0; n < places; ++n)  // a scalar may be called "level"
            if (std::ranges::count(names, batch.columns[n].name) > 0) batch.columns[n].name.insert(0, "cell_");
        double finest_volume = 1;
        for (int n = 0; n < dimensions; ++n) finest_volume *= lattice(n, box.level).step;
        const bool is_shell = config::lower_case(settings_.text("mesh.coordinates")) == "spherical";
        const auto stretch = [&](const Box& covered) {  // the mean of r² sin θ; a 2D shell is a whole turn
            const auto edge = [&](int n, std::int64_t index) {
                return lattice(n, box.level).centre(index) - lattice(n, box.level).step / 2;
            };
            const double inner = edge(0, covered.first[0]);
            const double outer = edge(0, covered.end[0]);
            const double north = edge(1, covered.first[1]);
            const double south = edge(1, covered.end[1]);
            return (inner * inner + inner * outer + outer * outer) / 3 * (std::cos(north) - std::cos(south)) /
                   (south - north) * (dimensions == 2 ? 2 * std::numbers::pi : 1);
        };

        const auto hand_over = [&] {
            if (batch.rows() > 0) take(batch);
            for (Column& column : batch.columns) column.values.clear();
        };
        for_each_piece(names, box, [&](const Box& piece, const Fields& values) {
            std::array<Axis, 3> own;
            for (int n = 0; n < dimensions; ++n) own[n] = lattice(n, piece.level);
            for_each_cell(piece, box, [&](const Index& cell, std::int64_t offset, const Box& covered) {
                for (int n = 0; n < dimensions; ++n) batch.columns[n].values.push_back(own[n].centre(cell[n]));
                if (deepest_level_ > 0) batch.columns[dimensions].values.push_back(piece.level);
                batch.columns[places - 1].values.push_back(finest_volume * covered.count(0) * covered.count(1) *
                                                           covered.count(2) * (is_shell ? stretch(covered) : 1));
                for (std::size_t n = 0; n < values.size(); ++n)
                    batch.columns[places + n].values.push_back(values[n][offset]);
            });
            if (batch.rows() >= batch_rows) hand_over();
        });
        hand_over();
    }

protected:
    using Snapshot::Snapshot;
    using Fields = std::vector<const double*>;
    using TakePiece = std::function<void(const Box&, const Fields&)>;

    /// Visits boxes, no finer than `box`, that cover it once. Their values have x fastest.
    virtual void for_each_piece(const Names& fields, const Box& box, const TakePiece& take) const = 0;

private:
    /// Visits the cells of `piece` that reach into `box`, with the cells of the box that each covers.
    template <class Visit>
    void for_each_cell(const Box& piece, const Box& box, Visit visit) const {
        const Box wanted = at_level(box, piece.level);
        Index cell{};
        Box covered;
        const auto along = [&](int axis, const auto& inner) {
            const int shift = halvings(axis, box.level - piece.level);
            const std::int64_t end = std::min(piece.end[axis], wanted.end[axis]);
            for (cell[axis] = std::max(piece.first[axis], wanted.first[axis]); cell[axis] < end; ++cell[axis]) {
                covered.first[axis] = std::max(cell[axis] << shift, box.first[axis]);
                covered.end[axis] = std::min((cell[axis] + 1) << shift, box.end[axis]);
                inner();
            }
        };
        along(2, [&] {
            along(1, [&] {
                const std::int64_t row = (cell[2] - piece.first[2]) * piece.count(1) + cell[1] - piece.first[1];
                along(0, [&] { visit(cell, row * piece.count(0) + cell[0] - piece.first[0], covered); });
            });
        });
    }

    void fill(Raster& raster, const Box& box, const std::vector<int>& along, Reduction reduction) const override {
        Box target = box;
        double finest_measure = 1;
        for (const int n : along) {
            target.end[n] = target.first[n] + 1;
            finest_measure *= lattice(n, box.level).step;
        }
        Values measures(along.empty() ? 0 : raster.values.size());
        if (!along.empty()) std::ranges::fill(raster.values, 0);

        for_each_piece({raster.name}, box, [&](const Box& piece, const Fields& values) {
            for_each_cell(piece, box, [&](const Index& /*cell*/, std::int64_t offset, Box covered) {
                const double value = values[0][offset];
                double measure = finest_measure;
                for (const int n : along) {
                    measure *= static_cast<double>(covered.count(n));
                    covered.first[n] = target.first[n];
                    covered.end[n] = target.end[n];
                }
                for (std::int64_t k = covered.first[2]; k < covered.end[2]; ++k)
                    for (std::int64_t j = covered.first[1]; j < covered.end[1]; ++j) {
                        const std::int64_t row = (k - box.first[2]) * target.count(1) + j - box.first[1];
                        const std::int64_t first = row * target.count(0) + covered.first[0] - box.first[0];
                        for (std::int64_t at = first; at < first + covered.count(0); ++at) {
                            raster.values[at] = along.empty() ? value : raster.values[at] + measure * value;
                            if (!along.empty()) measures[at] += measure;
                        }
                    }
            });
        });
        for (std::size_t n = 0; n < measures.size(); ++n)
            raster.values[n] =
                measures[n] == 0 ? missing : raster.values[n] / (reduction == Reduction::mean ? measures[n] : 1);
    }
};

class Blocks : public GridSnapshot {
public:
    explicit Blocks(std::unique_ptr<Hdf5Reader> file) : GridSnapshot(std::move(file)) {
        const Document& json = description_.json;
        refined_axes_ = std::clamp(json.size("base_cells"), 2, 3);
        for (int n = 0; n < refined_axes_; ++n) {
            const auto number = [&](const char* key) { return json.required(fmt::format("{}.{}", key, n)); };
            const double cells = number("base_cells");
            lattice_.push_back({{units_.axes()[n], units_.length()},
                                number("lower"),
                                (number("upper") - number("lower")) / cells,
                                static_cast<std::int64_t>(cells)});
            edge_[n] = static_cast<std::int64_t>(number("block"));
        }
        default_level_ = json.size("blocks_by_level") - 1;
        deepest_level_ = std::max(default_level_, static_cast<int>(settings_.number("mesh.levels").value_or(0)));
        if (default_level_ < 0 || deepest_level_ > 30 || std::ranges::min(edge_) < 1) file_->damaged("its description");
        for (int level = 0; level <= default_level_; ++level) read_level(level);
        find_stored_box();
    }

    std::vector<Polyline> outline(const Selection& selection, int across, int up) const override {
        const Box box = box_of(selection);
        std::vector<Polyline> frames;
        for (int level = 0; level <= std::min(box.level, default_level_); ++level) {
            const Axis x = lattice(across, level);
            const Axis y = lattice(up, level);
            std::set<std::pair<std::int64_t, std::int64_t>> corners;
            for (const std::int64_t n : needed(box, level))
                corners.emplace(levels_[level][n].first[across], levels_[level][n].first[up]);
            for (const auto& [i, j] : corners) {
                const double right = x.edge(i + edge_[across]);
                const double top = y.edge(j + edge_[up]);
                frames.push_back({{x.edge(i), y.edge(j)},
                                  {right, y.edge(j)},
                                  {right, top},
                                  {x.edge(i), top},
                                  {x.edge(i), y.edge(j)}});
            }
        }
        return frames;
    }

private:
    struct Block {
        std::array<int, 3> first;
        bool is_leaf;
    };

    void read_level(int level) {
        const Values boxes = file_->read(fmt::format("/VTKHDF/Level{}/AMRBox", level));
        const Values is_leaf = file_->read(fmt::format("/flumen/Level{}/is_leaf", level));
        if (boxes.size() != 6 * is_leaf.size()) file_->damaged("AMRBox");
        auto& blocks = levels_.emplace_back(is_leaf.size());
        for (std::size_t n = 0; n < blocks.size(); ++n) {
            for (int axis = 0; axis < 3; ++axis) blocks[n].first[axis] = static_cast<int>(boxes[6 * n + 2 * axis]);
            blocks[n].is_leaf = is_leaf[n] != 0;
        }
    }

    Box cells_of(const Block& block, int level) const {
        const auto [i, j, k] = block.first;
        return {{i, j, k}, {i + edge_[0], j + edge_[1], k + edge_[2]}, level};
    }

    /// An output with a region holds only some of the leaves.
    void find_stored_box() {
        stored_ = {{INT64_MAX, INT64_MAX, INT64_MAX}, {0, 0, 0}, default_level_};
        for (int level = 0; level <= default_level_; ++level)
            for (const Block& block : levels_[level]) {
                const Box cells = at_level(cells_of(block, level), default_level_);
                for (int axis = 0; axis < 3 && block.is_leaf; ++axis) {
                    stored_.first[axis] = std::min(stored_.first[axis], cells.first[axis]);
                    stored_.end[axis] = std::max(stored_.end[axis], cells.end[axis]);
                }
            }
        if (stored_.end[0] == 0) file_->damaged("is_leaf");
    }

    /// The leaves that reach into the box and, on its own level, the parents too.
    std::vector<std::int64_t> needed(const Box& box, int level) const {
        const Box wanted = at_level(box, level);
        std::vector<std::int64_t> numbers;
        for (std::int64_t n = 0; n < std::ssize(levels_[level]); ++n) {
            const Block& block = levels_[level][n];
            bool is_needed = block.is_leaf || level == box.level;
            for (int axis = 0; axis < 3; ++axis)
                is_needed &=
                    block.first[axis] < wanted.end[axis] && block.first[axis] + edge_[axis] > wanted.first[axis];
            if (is_needed) numbers.push_back(n);
        }
        return numbers;
    }

    void for_each_piece(const Names& fields, const Box& box, const TakePiece& take) const override {
        const std::int64_t cells = edge_[0] * edge_[1] * edge_[2];
        std::vector<Values> stretch(fields.size());
        Fields values(fields.size());
        for (int level = 0; level <= std::min(box.level, default_level_); ++level) {
            const auto numbers = needed(box, level);
            // Blocks that follow each other in the file are read at once.
            for (std::size_t at = 0, count = 0; at < numbers.size(); at += count) {
                count = 1;
                while (at + count < numbers.size() && numbers[at + count] == numbers[at + count - 1] + 1 &&
                       count * cells < batch_rows)
                    ++count;
                for (std::size_t f = 0; f < fields.size(); ++f)
                    stretch[f] = file_->read(fmt::format("/VTKHDF/Level{}/CellData/{}", level, fields[f]),
                                             {numbers[at] * cells}, {static_cast<std::int64_t>(count) * cells});
                for (std::size_t n = 0; n < count; ++n) {
                    for (std::size_t f = 0; f < fields.size(); ++f) values[f] = &stretch[f][n * cells];
                    take(cells_of(levels_[level][numbers[at + n]], level), values);
                }
            }
        }
    }

    Index edge_{1, 1, 1};
    std::vector<std::vector<Block>> levels_;
};

/// Each point stands for the cell around it.
class Image : public GridSnapshot {
public:
    explicit Image(std::unique_ptr<Hdf5Reader> file) : GridSnapshot(std::move(file)) {
        const Values origin = file_->attribute("/VTKHDF", "Origin");
        const Values spacing = file_->attribute("/VTKHDF", "Spacing");
        const Values extent = file_->attribute("/VTKHDF", "WholeExtent");
        if (origin.size() != 3 || spacing.size() != 3 || extent.size() != 6) file_->damaged("/VTKHDF");
        for (int n = 0; n < 3; ++n) {
            stored_.end[n] = static_cast<std::int64_t>(extent[2 * n + 1]) + 1;
            lattice_.push_back(
                {{units_.axes()[n], units_.length()}, origin[n] - spacing[n] / 2, spacing[n], stored_.end[n]});
        }
    }

    std::vector<Axis> axes_of(const std::string& field, const Selection& selection) const override {
        std::vector<Axis> all = axes(selection);
        if (file_->text_attribute("/VTKHDF/PointData/" + field, "staggering") == "half a cell below the point") {
            all[2].name += "_face";
            all[2].lower -= all[2].step / 2;
        }
        return all;
    }

    std::vector<Polyline> outline(const Selection& /*selection*/, int /*across*/, int /*up*/) const override {
        throw InputError("{}: is one uniform grid, with no blocks to outline", path().string());
    }

private:
    void for_each_piece(const Names& fields, const Box& box, const TakePiece& take) const override {
        const std::int64_t planes = std::max<std::int64_t>(1, batch_rows / (box.count(0) * box.count(1)));
        std::vector<Values> slab(fields.size());
        Fields values(fields.size());
        for (Box piece = box; piece.first[2] < box.end[2]; piece.first[2] += planes) {
            piece.end[2] = std::min(piece.first[2] + planes, box.end[2]);
            for (std::size_t f = 0; f < fields.size(); ++f) {
                slab[f] =
                    file_->read("/VTKHDF/PointData/" + fields[f], {piece.first[2], piece.first[1], piece.first[0]},
                                {piece.count(2), piece.count(1), piece.count(0)});
                values[f] = slab[f].data();
            }
            take(piece, values);
        }
    }
};

}  // namespace

std::unique_ptr<Snapshot> open_blocks(std::unique_ptr<Hdf5Reader> file) {
    return std::make_unique<Blocks>(std::move(file));
}

std::unique_ptr<Snapshot> open_image(std::unique_ptr<Hdf5Reader> file) {
    return std::make_unique<Image>(std::move(file));
}

}  // namespace flumen::analysis
