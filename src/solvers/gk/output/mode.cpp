#include "solvers/gk/output/mode.hpp"

#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

constexpr std::size_t most_samples = 1024;
constexpr std::size_t sample_width = sizeof(Sample) / sizeof(double);

}  // namespace

std::vector<config::Key> Mode::keys() {
    using config::Type;
    return {
        {.path = "mode.phase",
         .type = Type::field,
         .help = "Follows the part of the potential that goes as exp(i phase), and fits its frequency and growth rate.",
         .variables = place_variables(),
         .fixed = true},
        {.path = "mode.weight",
         .type = Type::field,
         .help = "Of each point in that projection.",
         .fallback = "1",
         .variables = place_variables(),
         .fixed = true},
        {.path = "mode.start", .help = "The fit takes the times from this on.", .fallback = "0", .unit = "L0/c0"},
        {.path = "mode.steady",
         .type = Type::flag,
         .help = "Also fits a constant, and gives it over the first amplitude as `residual`.",
         .fallback = "false"}};
}

Mode::Mode(const config::Section& keys)
    : phase_(keys, "phase"),
      weight_(keys, "weight"),
      start_(keys.number("start")),
      has_steady_part_(keys.flag("steady")) {}

void Mode::place_on(const Mesh& mesh) {
    mesh_ = &mesh;
    const auto phases = mesh.values_of(phase_.formula, phase_.place, false);
    const auto weights = mesh.values_of(weight_.formula, weight_.place, false);
    std::vector<Real3> factors(phases.size());
    for (std::size_t n = 0; n < phases.size(); ++n)
        factors[n] = {weights[n] * std::cos(phases[n]), -weights[n] * std::sin(phases[n]), std::abs(weights[n])};
    if (!mesh.split().ranks().any(std::ranges::any_of(weights, [](double weight) { return weight != 0; })))
        throw InputError("{} is zero at every point", weight_.place);
    factors_.upload(factors);
}

std::complex<double> Mode::amplitude(const Stage& stage) {
    const Real3* factors = factors_.data();
    const auto sums = sums_.start(3);
    for (int part = 0; part < 3; ++part)
        integrate("gk.mode", stage.mesh, sums, part, [=] FLUMEN_DEVICE(const Spot& at) {
            return factors[at.index][part] * (part < 2 ? stage.fields(0, field::potential, at.index) : 1);
        });
    const auto totals = sums_.finish(mesh_->split().same_velocities());
    return {totals[0] / totals[2], totals[1] / totals[2]};
}

void Mode::record(const Stage& stage, double time) {
    if (!samples_.empty() && (time < start_ || time < samples_.back().time + least_gap_)) return;
    samples_.push_back({time, amplitude(stage)});
    if (samples_.size() < most_samples) return;
    double change = 0;
    double size = 0;
    for (std::size_t n = 3; n < most_samples; ++n) {
        change += std::abs(samples_[n].value - samples_[n - 2].value);
        size += std::abs(samples_[n].value);
    }
    // Every second sample goes if that leaves some nine a period, and otherwise the older half.
    for (std::size_t n = 1; 2 * n < most_samples; ++n)
        samples_[n] = samples_[change < 0.7 * size ? 2 * n : most_samples / 2 + n];
    samples_.resize(most_samples / 2);
    least_gap_ = 0.9 * (samples_.back().time - samples_[1].time) / static_cast<double>(samples_.size());
}

std::map<std::string, double> Mode::results() const {
    const auto first = std::ranges::lower_bound(samples_, start_, {}, &Sample::time);
    const auto wave = fit_wave({first, samples_.end()}, has_steady_part_);
    if (!wave) return {};
    std::map<std::string, double> results{
        {"frequency", wave->frequency}, {"growth_rate", wave->growth_rate}, {"misfit", wave->misfit}};
    if (has_steady_part_ && samples_.front().value != 0.0)
        results["residual"] = (wave->steady / samples_.front().value).real();
    return results;
}

void Mode::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers["mode.samples"] = static_cast<double>(samples_.size());
    checkpoint.manifest().numbers["mode.least_gap"] = least_gap_;
    checkpoint.write(
        "mode", "time, real and imaginary amplitude",
        io::Box::rows(samples_.size(), 0, mesh_->split().ranks().is_root() ? samples_.size() : 0, sample_width),
        reinterpret_cast<const double*>(samples_.data()));
}

void Mode::resume(const io::CheckpointReader& checkpoint) {
    if (!checkpoint.has("mode")) return;
    samples_.resize(static_cast<std::size_t>(checkpoint.number("mode.samples")));
    least_gap_ = checkpoint.number("mode.least_gap");
    checkpoint.read("mode", io::Box::rows(0, 0, samples_.size(), sample_width),
                    reinterpret_cast<double*>(samples_.data()));
}

}  // namespace flumen::gk
