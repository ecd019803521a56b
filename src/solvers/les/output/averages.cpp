#include "solvers/les/output/averages.hpp"

#include <utility>

#include "exec/timers.hpp"

namespace flumen::les {

std::vector<config::Key> Averages::keys() {
    using config::Type;
    return {{.path = "averages.start",
             .help = "Profiles, spectra, means and the turbines' mean power are taken from this time on.",
             .fallback = "0",
             .unit = "time",
             .range = {.least = 0}},
            {.path = "averages.first_step",
             .type = Type::integer,
             .help = "And not before this step.",
             .fallback = "0",
             .range = {.least = 0}},
            {.path = "averages.last_step", .type = Type::integer, .help = "Nor after this one.", .range = {.least = 0}},
            {.path = "averages.steps",
             .type = Type::integer,
             .help = "The steps between samples. Power is sampled at each.",
             .fallback = "20",
             .range = {.least = 1}},
            {.path = "averages.volume",
             .type = Type::flag,
             .help = "Also keep means at every cell, for snapshots. They take 160 to 230 bytes a cell.",
             .fallback = "false"}};
}

Averages::Averages(config::Case& settings, Flow& flow, const Turbines& turbines)
    : table_(settings.table("averages")),
      start_(table_.number("start")),
      first_step_(table_.integer("first_step")),
      last_step_(table_.has("last_step") ? table_.integer("last_step") : std::numeric_limits<std::int64_t>::max()),
      interval_(table_.integer("steps")),
      profiles_(flow) {
    if (last_step_ < first_step_) table_.refuse("last_step", "lies before first_step");
    if (table_.flag("volume")) volume_.emplace(flow, turbines);
}

void Averages::sample(const Step& step) {
    if (!counts(step)) return;
    unsampled_ += step.dt;
    if (step.number % interval_ != 0) return;
    const exec::Phase phase("averages");
    const double weight = std::exchange(unsampled_, 0);
    duration_ += weight;
    profiles_.add(weight);
    if (volume_) volume_->add(weight);
}

void Averages::add_tables(const comm::Communicator& ranks, std::map<std::string, std::string>& tables) const {
    if (duration_ > 0) profiles_.add_tables(ranks, duration_, tables);
}

void Averages::save(std::map<std::string, double>& numbers) const {
    numbers.insert({{"averages.start", start_},
                    {"averages.first_step", first_step_},
                    {"averages.duration", duration_},
                    {"averages.unsampled", unsampled_}});
    if (table_.has("last_step")) numbers["averages.last_step"] = static_cast<double>(last_step_);
}

bool Averages::load(const io::CheckpointReader& checkpoint) {
    const auto& manifest = checkpoint.manifest();
    if (start_ >= manifest.time || first_step_ > manifest.step) {
        profiles_.clear();
        if (volume_) volume_->clear();
        return false;
    }
    const auto refuse = [&](const char* key) {
        table_.refuse(key, fmt::format("cannot change for a time that has passed. To average anew, set averages.start "
                                       "to the checkpoint's time, {}, or later",
                                       manifest.time));
    };
    if (start_ != checkpoint.number("averages.start")) refuse("start");
    if (static_cast<double>(first_step_) != checkpoint.number("averages.first_step")) refuse("first_step");
    const auto step = static_cast<double>(manifest.step);
    const double last =
        manifest.numbers.contains("averages.last_step") ? checkpoint.number("averages.last_step") : step;
    if (std::min(last, step) != std::min(static_cast<double>(last_step_), step)) refuse("last_step");
    duration_ = checkpoint.number("averages.duration");
    unsampled_ = checkpoint.number("averages.unsampled");
    if (volume_ && duration_ > 0 && !checkpoint.has("sum_u")) refuse("volume");
    return true;
}

}  // namespace flumen::les
