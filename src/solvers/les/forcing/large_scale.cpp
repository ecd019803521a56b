#include "solvers/les/forcing/large_scale.hpp"

#include <cmath>

#include "solvers/les/mesh/mesh_keys.hpp"

namespace flumen::les {

std::vector<config::Key> LargeScaleForcing::keys() {
    using config::Shape;
    using config::Type;
    return {
        {.path = "forcing.mean",
         .type = Type::field,
         .help = "-∇p/ρ along x and y. For a friction velocity u* under a free top, it is u*² over the height.",
         .fallback = "[0, 0]",
         .unit = "length/time²",
         .shape = Shape::list,
         .variables = {"t"}},
        {.path = "precursor.forcing",
         .type = Type::field,
         .help = "Its own forcing.mean. Default: the case's.",
         .unit = "length/time²",
         .shape = Shape::list,
         .variables = {"t"}},
        {.path = "coriolis.frequency", .help = "f; positive in the northern hemisphere.", .unit = "1/time"},
        {.path = "coriolis.speed",
         .type = Type::field,
         .help = "Of the geostrophic wind.",
         .unit = "length/time",
         .variables = {"t"}},
        {.path = "coriolis.angle",
         .type = Type::field,
         .help = "Its direction, counterclockwise from x.",
         .fallback = "0",
         .unit = "degrees",
         .variables = {"t"}},
        {.path = "coriolis.steer_height",
         .help = "If given, a PID controller turns the frame until the mean wind at this height has `steer_angle`.",
         .unit = "length",
         .range = config::positive},
        {.path = "coriolis.steer_angle", .help = "Counterclockwise from x.", .fallback = "0", .unit = "degrees"},
        {.path = "coriolis.steer_gains",
         .help = "Kp, Ki and Kd: the rate of turning for a radian of error, of its integral and of its rate.",
         .unit = "1/time, 1/time², 1",
         .shape = Shape::list,
         .range = {.least = 0}},
        {.path = "coriolis.steer_last_step",
         .type = Type::integer,
         .help = "After it, counted from the cold start, the frame stays as it is.",
         .range = {.least = 0}},
    };
}

LargeScaleForcing::LargeScaleForcing(config::Case& settings, const Flow& flow)
    : force_(settings.table("forcing").fields("mean", 2, "for x and y")), precursor_force_(force_) {
    if (settings.table("inflow").text("kind") == "precursor" && settings.table("precursor").has("forcing"))
        precursor_force_ = settings.table("precursor").fields("forcing", 2, "for x and y");
    const auto table = settings.table("coriolis");
    if (!table.has("frequency") && !table.has("speed")) return;
    coriolis_ = table.number("frequency");
    speed_ = table.field("speed");
    angle_ = table.field("angle");
    if (!table.has("steer_height")) return;
    steering_.height = table.number("steer_height");
    if (*steering_.height > flow.grid.lz)
        table.refuse("steer_height", fmt::format("must lie below the top, {}", flow.grid.lz));
    steering_.angle = table.number("steer_angle") * degree;
    const auto gains = table.numbers("steer_gains", 3, "for Kp, Ki and Kd");
    steering_.gains = {gains[0], gains[1], gains[2]};
    steering_.last_step =
        table.has("steer_last_step") ? table.integer("steer_last_step") : std::numeric_limits<std::int64_t>::max();
}

std::array<double, 2> LargeScaleForcing::geostrophic_wind(double time) const {
    const double speed = speed_(&time), angle = geostrophic_angle(time) * degree;
    return {speed * std::cos(angle), speed * std::sin(angle)};
}

void LargeScaleForcing::steer(const Step& step, double wind_angle) {
    turning_ = 0;
    if (!steering_.height || step.age > steering_.last_step) return;
    const double error = std::remainder(steering_.angle - wind_angle, 2 * std::numbers::pi);
    const double change = (error - steering_.last_error.value_or(error)) / step.dt;
    steering_.last_error = error;
    steering_.error_integral += error * step.dt;
    const auto& gains = steering_.gains;
    turning_ = -(gains[0] * error + gains[1] * steering_.error_integral + gains[2] * change);
    steering_.turned -= turning_ * step.dt;
}

PlaneForcing LargeScaleForcing::at(double time, Role role) const {
    const auto force = mean_force(time, role), wind = geostrophic_wind(time);
    return {force[0] - coriolis_ * wind[1], force[1] + coriolis_ * wind[0], coriolis_ + turning_};
}

void LargeScaleForcing::save(std::map<std::string, double>& numbers, double time) const {
    numbers["steering.given_angle"] = angle_(&time);
    numbers["steering.turned"] = steering_.turned;
    numbers["steering.error_integral"] = steering_.error_integral;
    if (steering_.last_error) numbers["steering.last_error"] = *steering_.last_error;
}

void LargeScaleForcing::load(const std::map<std::string, double>& numbers) {
    steering_.turned = numbers.at("steering.turned");
    steering_.error_integral = numbers.at("steering.error_integral");
    if (numbers.contains("steering.last_error")) steering_.last_error = numbers.at("steering.last_error");
}

}  // namespace flumen::les
