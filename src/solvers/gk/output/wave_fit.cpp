#include "solvers/gk/output/wave_fit.hpp"

#include <algorithm>
#include <array>
#include <numbers>

namespace flumen::gk {
namespace {

using Complex = std::complex<double>;

struct Trial {
    double frequency = 0;
    double growth_rate = 0;
    std::array<Complex, 3> amplitudes{};  // of the cosine, the sine and the constant
    double misfit = HUGE_VAL;
};

/// The amplitudes follow from the two rates by linear least squares.
Trial try_rates(const std::vector<Sample>& samples, int terms, double frequency, double growth_rate) {
    const double origin = growth_rate > 0 ? samples.back().time : samples.front().time;
    const auto shapes = [&](double time) {
        const double size = std::exp(growth_rate * (time - origin));
        return std::array{size * std::cos(frequency * (time - origin)), size * std::sin(frequency * (time - origin)),
                          1.0};
    };
    std::array<std::array<double, 3>, 3> gram{};
    Trial trial{frequency, growth_rate, {}, 0};
    auto& sizes = trial.amplitudes;
    for (const Sample& sample : samples) {
        const auto shape = shapes(sample.time);
        for (int i = 0; i < terms; ++i) {
            sizes[i] += shape[i] * sample.value;
            for (int j = 0; j < terms; ++j) gram[i][j] += shape[i] * shape[j];
        }
    }
    for (int pivot = 0; pivot < terms; ++pivot) {
        gram[pivot][pivot] += 1e-14 * gram[0][0];  // the sine vanishes with the frequency
        for (int i = 0; i < terms; ++i) {
            if (i == pivot) continue;
            const double factor = gram[i][pivot] / gram[pivot][pivot];
            sizes[i] -= factor * sizes[pivot];
            for (int j = 0; j < terms; ++j) gram[i][j] -= factor * gram[pivot][j];
        }
    }
    for (int i = 0; i < terms; ++i) sizes[i] /= gram[i][i];
    for (const Sample& sample : samples) {
        const auto shape = shapes(sample.time);
        trial.misfit += std::norm(sample.value - sizes[0] * shape[0] - sizes[1] * shape[1] - sizes[2]);
    }
    return trial;
}

}  // namespace

std::optional<Wave> fit_wave(const std::vector<Sample>& samples, bool with_steady_part) {
    double power = 0;
    for (const Sample& sample : samples) power += std::norm(sample.value);
    if (samples.size() < 8 || !(power > 0)) return std::nullopt;
    const double span = samples.back().time - samples.front().time;
    Trial best;
    const auto improves = [&](double frequency, double growth_rate) {
        const Trial trial = try_rates(samples, with_steady_part ? 3 : 2, std::abs(frequency), growth_rate);
        if (!(trial.misfit < best.misfit)) return false;
        best = trial;
        return true;
    };
    // A scan up to four samples a period, finer than the valley of the misfit, and then a descent into it.
    const double scan_step = std::numbers::pi / (2 * span);
    for (std::size_t n = 0; n < samples.size(); ++n)
        for (const double e_folds : {-12.0, -4.0, 0.0, 4.0, 12.0})
            improves(static_cast<double>(n) * scan_step, e_folds / span);
    double step = scan_step;
    for (int passes = 0; step > 1e-9 * scan_step && passes < 5000; ++passes) {
        bool moved = false;
        for (const double along : {-step, 0.0, step})
            for (const double up : {-step, 0.0, step}) moved |= improves(best.frequency + along, best.growth_rate + up);
        if (!moved) step /= 2;
    }
    const Complex turned = Complex(0, 1) * best.amplitudes[1];
    const bool runs_backwards = std::abs(best.amplitudes[0] - turned) > 1.1 * std::abs(best.amplitudes[0] + turned);
    return Wave{runs_backwards ? -best.frequency : best.frequency, best.growth_rate, best.amplitudes[2],
                std::sqrt(best.misfit / power)};
}

}  // namespace flumen::gk
