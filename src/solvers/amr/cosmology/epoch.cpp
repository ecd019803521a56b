#include "solvers/amr/cosmology/epoch.hpp"

#include <cmath>

namespace flumen::amr {

std::vector<config::Key> Epoch::keys() {
    const auto unit = [](const char* path, const char* help, const char* in) {
        return config::Key{
            .path = path, .help = help, .fallback = "1", .unit = in, .range = config::positive, .fixed = true};
    };
    return {{.path = "time.start",
             .help = "The time at which a new run begins; with cosmology, the scale factor. Default without it: 0.",
             .unit = "time",
             .range = {.least = 0},
             .fixed = true},
            unit("units.length", "With radiation and no cosmology: the case's unit of length.", "cm"),
            unit("units.time", "Likewise, of time.", "s"),
            unit("units.density", "Likewise, of density.", "g/cm^3")};
}

Epoch::Epoch(config::Case& settings, const GasModel& model) : cosmology_(model.cosmology) {
    if (const auto time = settings.table("time"); time.has("start")) start_ = time.number("start");
    if (cosmology_) most_expansion_ = settings.table("cosmology").number("most_expansion");
    if (const auto units = settings.table("units"); model.has_radiation && !cosmology_)
        scales_ = {units.number("length"), units.number("time"), units.number("density")};
}

Step Epoch::step(double clock, double advance) const {
    return {clock, clock + advance, time_at(clock), cosmology_ ? cosmology_->elapsed(clock, clock + advance) : advance};
}

double Epoch::advance_for(double clock, double dt) const {
    return cosmology_ ? cosmology_->after(clock, dt, clock * (1 + most_expansion_)) - clock : dt;
}

double Epoch::half_expansion(const Step& step) const { return cosmology_ ? std::sqrt(step.to / step.from) : 1; }

}  // namespace flumen::amr
