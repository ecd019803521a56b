#include "solvers/edge/output/shown.hpp"

#include "linalg/krylov/sum_over.hpp"
#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {

// In a mixture the density is the electrons', and the others that one species has are the first's.
std::vector<ShownField> shown_fields(const Model& model) {
    const Physics& physics = model.physics;
    const auto stored = model.stored_fields();
    const int main = model.species.fields_of(model.species.front(), 1);
    const int main_work = physics.is_mixed ? work::count : 0;
    std::vector<ShownField> shown;
    const auto show = [&](int which, int set = 0) { shown.push_back({stored.at(which), true, set + which}); };
    show(field::density);
    show(field::velocity, main);
    show(field::ion_temperature, main);
    show(field::electron_temperature);
    for (const int which : {field::potential, field::vorticity, field::current})
        if (physics.currents) show(which);
    if (physics.induction) show(field::vector_potential);
    if (physics.neutrals) {
        show(field::neutral_density, main);
        shown.push_back({{"ionisation", "1/(m^3 s)"}, false, main_work + work::ionisation});
    }
    if (physics.neutrals || physics.is_mixed || !model.cooling_curve.empty())
        shown.push_back({{"radiation", "W/m^3"}, false, work::radiation, elementary_charge});
    if (physics.kinetic) shown.push_back({{"neutral_density_error", "m^-3"}, false, main_work + work::atom_error});
    if (model.kinetic.wall_temperature > 0)
        shown.push_back({{"molecule_density", "m^-3"}, false, main_work + work::molecules});
    for (auto field = stored.lower_bound(field::of_ion(0)); field != stored.end(); ++field) show(field->first);
    return shown;
}

std::vector<double> plane_means(Values values, int first, int rows, int planes) {
    exec::Array<double> means(rows);
    double* mean = means.data();
    exec::for_each("output.means", rows, [=] FLUMEN_DEVICE(int row) {
        double sum = 0;
        for (int k = 0; k < planes; ++k) sum += values((first + row) * planes + k);
        mean[row] = sum / planes;
    });
    return means.download();
}

std::vector<double> download_planes(const ShownField& field, const Stage& stage, const std::vector<int>& planes) {
    exec::Array<int> on_device;
    on_device.upload(planes);
    exec::Array<double> chosen(planes.size() * stage.grid.cells);
    const int* plane = on_device.data();
    double* to = chosen.data();
    const Values values = field.in(stage);
    const double factor = field.factor;
    const int count = on_device.count();
    const int all = stage.grid.planes;
    linalg::for_each_plane("output.planes", stage.grid.cells, count, [=] FLUMEN_DEVICE(int row, int n) {
        to[row * count + n] = factor * values(row * all + plane[n]);
    });
    return chosen.download();
}

double density_fluctuation(const Stage& stage, const comm::Communicator& ranks) {
    comm::ExactSums sums;
    const auto totals = sums.start(2);
    for (const int which : {0, 1})
        linalg::sum_over("output.fluctuation", stage.grid.cells, totals, which, [=] FLUMEN_DEVICE(int row) {
            const int planes = stage.grid.planes;
            const double* density = &stage.next[field::density](row * planes);
            double mean = 0;
            for (int k = 0; k < planes; ++k) mean += density[k] / planes;
            double variance = 0;
            for (int k = 0; k < planes; ++k) variance += (density[k] - mean) * (density[k] - mean) / planes;
            return stage.grid.metric[row].volume * (which == 0 ? variance : mean * mean);
        });
    const auto found = sums.finish(ranks);
    return std::sqrt(found[0] / found[1]);
}

Statistics::Statistics(std::vector<ShownField> fields, const Grid& grid) : fields_(std::move(fields)), grid_(grid) {
    sums_.assign_bytes(fields_.size() * grid.layout().rows() * moments, 0);
}

void Statistics::add(const Stage& stage, double dt) {
    const int planes = stage.grid.planes;
    const int width = static_cast<int>(fields_.size()) * moments;
    for (std::size_t n = 0; n < fields_.size(); ++n) {
        const Values values = fields_[n].in(stage);
        const double factor = fields_[n].factor;
        double* sums = sums_.data() + n * moments;
        linalg::for_each_plane("output.statistics", stage.grid.cells, moments, [=] FLUMEN_DEVICE(int row, int moment) {
            double sum = 0;
            for (int k = 0; k < planes; ++k) {
                const double value = factor * values(row * planes + k);
                sum += value * (moment > 0 ? value : 1) * (moment > 1 ? value : 1);
            }
            sums[row * width + moment] += sum * dt / planes;
        });
    }
    duration_ += dt;
}

std::map<std::string, std::vector<double>> Statistics::results() const {
    std::map<std::string, std::vector<double>> all;
    const auto sums = sums_.download();
    for (std::size_t n = 0; n < fields_.size() && duration_ > 0; ++n) {
        auto& means = all[fields_[n].info.name + "_mean"];
        auto& deviations = all[fields_[n].info.name + "_deviation"];
        auto& skews = all[fields_[n].info.name + "_skewness"];
        for (std::size_t at = n * moments; at < sums.size(); at += fields_.size() * moments) {
            const double mean = means.emplace_back(sums[at] / duration_);
            const double variance = larger(sums[at + 1] / duration_ - mean * mean, 0.0);
            const double third = sums[at + 2] / duration_ - mean * (3 * variance + mean * mean);
            deviations.push_back(std::sqrt(variance));
            // The third moment of smaller fluctuations is lost to rounding.
            skews.push_back(variance > 1e-8 * mean * mean ? third / power_1_5(variance) : 0);
        }
    }
    return all;
}

void Statistics::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers["statistics.duration"] = duration_;
    grid_.save(checkpoint, "statistics", "", fields_.size() * moments, sums_.download());
}

void Statistics::resume(const io::CheckpointReader& checkpoint) {
    if (!checkpoint.has("statistics")) return;
    duration_ = checkpoint.number("statistics.duration");
    sums_.upload(grid_.load(checkpoint, "statistics", fields_.size() * moments));
}

}  // namespace flumen::edge
