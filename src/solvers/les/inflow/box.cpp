// A box of frozen turbulence, swept through the fringe. It repeats along each axis.
#include "config/table.hpp"
#include "exec/for_each_in_box.hpp"
#include "solvers/les/inflow/strip.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {
namespace detail {

struct BoxView {
    const double* values;  // by component, x, y and z
    Int3 points;
    Real3 size;  // from the first point to the last

    FLUMEN_KERNEL double operator()(int component, const Real3& at) const {
        Int3 low;
        Real3 share;
        for (int axis = 0; axis < 3; ++axis) {
            const double turns = at[axis] / size[axis], place = (turns - std::floor(turns)) * (points[axis] - 1);
            low[axis] = smaller(static_cast<int>(place), points[axis] - 2);
            share[axis] = place - low[axis];
        }
        double sum = 0;
        for (int corner = 0; corner < 8; ++corner) {
            double weight = 1;
            std::int64_t index = component;
            for (int axis = 0; axis < 3; ++axis) {
                weight *= (corner >> axis & 1) != 0 ? share[axis] : 1 - share[axis];
                index = index * points[axis] + low[axis] + (corner >> axis & 1);
            }
            sum += weight * values[index];
        }
        return sum;
    }
};

void sweep_box(const Grid& grid, Strip strip, int fields, BoxView box, exec::FormulaView mean, double intensity,
               double swept, double time) {
    exec::for_each_in_box(
        "inflow.box", grid.slab.count(), fields, strip.size, [=] FLUMEN_DEVICE(int plane, int field, int place) {
            const int k = grid.slab.first + plane, row = place / strip.columns;
            const double variables[2] = {field == 2 ? k * grid.dz : grid.centre_height(k), time};
            // Its x runs downwind. Mirrored, a box without divergence would lose a quarter of its energy to the
            // pressure.
            const Real3 at{(place % strip.columns + 1 - strip.columns) * grid.dx - swept, row * grid.dy, variables[0]};
            strip(k, field, place) =
                mean(field, variables) + (field < 3 ? intensity * mean(0, variables) * box(field, at) : 0);
        });
}

}  // namespace detail

namespace {

class Box : public StripSource {
public:
    Box(const config::Section& inflow, const Flow& flow, const exec::FormulaSet& mean)
        : flow_(flow), mean_(mean), size_(read_point(inflow, "box_size")), intensity_(inflow.number("intensity")) {
        const Real3 points = read_point(inflow, "box_points");
        for (int axis = 0; axis < 3; ++axis) points_[axis] = static_cast<int>(points[axis]);
        const auto files = inflow.files("box_files");
        if (files.size() != 3) inflow.refuse("box_files", "needs 3 files, for u, v and w");
        for (const auto& file : files) read_component(file, points[0] * points[1] * points[2]);
    }

    void start(const comm::Communicator&) override { device_values_.upload(values_); }

    void fill(const Strip& strip, int fields, double time) override {
        swept_ += (time - time_) / 6 * (speed(time_) + 4 * speed((time_ + time) / 2) + speed(time));
        time_ = time;
        detail::sweep_box(flow_.grid, strip, fields, {device_values_.data(), points_, size_}, mean_.view(), intensity_,
                          swept_, time);
    }

    void save(io::CheckpointWriter& checkpoint) const override { checkpoint.manifest().numbers[swept_name] = swept_; }

    void load(const io::CheckpointReader& checkpoint) override {
        time_ = checkpoint.manifest().time;
        if (checkpoint.manifest().numbers.contains(swept_name)) swept_ = checkpoint.number(swept_name);
    }

private:
    static constexpr const char* swept_name = "inflow.swept";

    /// The mean wind's, at half the height.
    double speed(double time) const { return mean_.host_view()(0, std::array{flow_.grid.lz / 2, time}.data()); }

    void read_component(const config::InputFile& file, double expected) {
        const config::Table table(file.content, file.name, config::Table::Rows::list, {{1, 1}});
        const auto& values = table.column_at(0);
        if (static_cast<double>(values.size()) != expected)
            throw InputError("{}: holds {} numbers, and inflow.box_points makes {}", file.name, values.size(),
                             expected);
        values_.insert(values_.end(), values.begin(), values.end());
    }

    const Flow& flow_;
    const exec::FormulaSet& mean_;
    Real3 size_;
    Int3 points_{};
    double intensity_;
    double swept_ = 0;  // the way that it has come by `time_`
    double time_ = 0;
    std::vector<double> values_;
    exec::Array<double> device_values_;
};

}  // namespace

std::vector<config::Key> box_keys() {
    using config::Shape;
    using config::Type;
    return {{.path = "inflow.box_files",
             .type = Type::file,
             .help = "box: u', v' and w', each with one number a line, z fastest and x, which runs downwind, slowest.",
             .shape = Shape::list},
            {.path = "inflow.box_points",
             .type = Type::integer,
             .help = "box: along x, y and z.",
             .shape = Shape::list,
             .range = {2, 1e6}},
            {.path = "inflow.box_size",
             .help = "box: from its first point to its last.",
             .unit = "length",
             .shape = Shape::list,
             .range = config::positive},
            {.path = "inflow.intensity",
             .help = "box: its numbers times this and the mean u are added to the wind.",
             .range = {.least = 0}}};
}

std::unique_ptr<StripSource> read_box(const config::Section& inflow, const Flow& flow, const exec::FormulaSet& mean) {
    return std::make_unique<Box>(inflow, flow, mean);
}

}  // namespace flumen::les
