#include "solvers/edge/output/averages.hpp"

#include "exec/timers.hpp"
#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {

Averages::Averages(const config::Section& keys, std::vector<ShownField> fields, const Grid& grid)
    : keys_(keys), start_(keys.number("start")), fields_(std::move(fields)), grid_(grid) {
    sums_.assign_bytes(fields_.size() * grid.layout().rows() * moments, 0);
}

void Averages::add(const Stage& stage, double time, double dt) {
    if (time + dt <= start_) return;
    const exec::Phase phase("averages");
    const double weight = std::min(dt, time + dt - start_);
    const int planes = stage.grid.planes;
    const int width = static_cast<int>(fields_.size()) * moments;
    for (std::size_t n = 0; n < fields_.size(); ++n) {
        const Values values = fields_[n].in(stage);
        const double factor = fields_[n].factor;
        double* sums = sums_.data() + n * moments;
        linalg::for_each_plane("output.averages", stage.grid.cells, moments, [=] FLUMEN_DEVICE(int row, int moment) {
            double sum = 0;
            for (int k = 0; k < planes; ++k) {
                const double value = factor * values(row * planes + k);
                sum += value * (moment > 0 ? value : 1) * (moment > 1 ? value : 1);
            }
            sums[row * width + moment] += sum * weight / planes;
        });
    }
    duration_ += weight;
}

std::map<std::string, std::vector<double>> Averages::results() const {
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

void Averages::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers.insert({{"averages.start", start_},
                                          {"averages.duration", duration_},
                                          {"averages.fields", static_cast<double>(fields_.size())}});
    grid_.save(checkpoint, "averages", "", fields_.size() * moments, sums_.download());
}

void Averages::resume(const io::CheckpointReader& checkpoint) {
    const double time = checkpoint.manifest().time;
    if (start_ >= time) return;
    const auto refuse = [&](const char* cause) {
        keys_.refuse(
            "start",
            fmt::format("{}. To average anew, set averages.start to the checkpoint's time, {}, or later", cause, time));
    };
    if (!checkpoint.has("averages") || checkpoint.number("averages.start") != start_)
        refuse("cannot change for a time that has passed");
    if (checkpoint.number("averages.fields") != static_cast<double>(fields_.size()))
        refuse("has passed, and the run would now have other fields");
    duration_ = checkpoint.number("averages.duration");
    sums_.upload(grid_.load(checkpoint, "averages", fields_.size() * moments));
}

}  // namespace flumen::edge
