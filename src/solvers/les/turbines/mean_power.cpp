#include "solvers/les/turbines/mean_power.hpp"

#include "exec/for_each.hpp"
#include "solvers/les/turbines/model.hpp"

namespace flumen::les {

void MeanPower::start(int turbines) {
    turbines_ = turbines;
    sums_.assign_bytes(static_cast<std::size_t>(batches) * (turbines + 1), 0);
}

void MeanPower::add(const double* powers, double dt) {
    const bool is_full = steps_ == batches * batch_steps_;
    if (is_full) batch_steps_ *= 2;
    const auto batch = static_cast<int>(steps_++ / batch_steps_);
    const int width = turbines_ + 1;
    double* sums = sums_.data();
    exec::for_each("turbines.mean_power", width, [=] FLUMEN_DEVICE(int n) {
        for (int b = 0; b < batches && is_full; ++b)
            sums[b * width + n] = 2 * b < batches ? sums[2 * b * width + n] + sums[(2 * b + 1) * width + n] : 0;
        sums[batch * width + n] += n + 1 < width ? dt * powers[n] : dt;
    });
}

std::vector<MeanPower::Result> MeanPower::results() const {
    std::vector<Result> results;
    const auto sums = sums_.download();
    const int width = turbines_ + 1, count = static_cast<int>((steps_ + batch_steps_ - 1) / batch_steps_);
    for (int n = 0; n < turbines_ && count > 0; ++n) {
        double energy = 0, time = 0;
        for (int b = 0; b < count; ++b) {
            energy += sums[b * width + n];
            time += sums[b * width + turbines_];
        }
        const auto excess = [&](int b) { return sums[b * width + n] - energy / time * sums[b * width + turbines_]; };
        double squares = 0, neighbours = 0;
        for (int b = 0; b < count; ++b) {
            squares += excess(b) * excess(b);
            if (b > 0) neighbours += excess(b) * excess(b - 1);
        }
        // Batches that are still correlated count for fewer, as in a first-order autoregressive process.
        const double correlation = squares > 0 ? std::clamp(neighbours / squares, 0.0, 0.9) : 0;
        results.push_back({energy / time, {}});
        if (count > 1)
            results.back().standard_error =
                std::sqrt(squares * count / (count - 1) * (1 + correlation) / (1 - correlation)) / time;
    }
    return results;
}

void MeanPower::save(io::CheckpointWriter& checkpoint, bool is_root) const {
    checkpoint.manifest().numbers["power.steps"] = static_cast<double>(steps_);
    checkpoint.manifest().numbers["power.batch_steps"] = static_cast<double>(batch_steps_);
    save_shared(checkpoint, "power_batches", sums_, is_root);
}

void MeanPower::load(const io::CheckpointReader& checkpoint) {
    steps_ = static_cast<std::int64_t>(checkpoint.number("power.steps"));
    batch_steps_ = static_cast<std::int64_t>(checkpoint.number("power.batch_steps"));
    load_shared(checkpoint, "power_batches", sums_);
}

}  // namespace flumen::les
