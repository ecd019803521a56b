// Forces that are the same over each plane: the mean pressure gradient, and rotation about a geostrophic wind.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

/// ∂u/∂t gains x + rotation v, and ∂v/∂t gains y - rotation u.
struct PlaneForcing {
    double x = 0, y = 0;
    double rotation = 0;
};

class LargeScaleForcing {
public:
    LargeScaleForcing(config::Case& settings, const Flow& flow);
    static std::vector<config::Key> keys();

    /// By default the one that drives the boundary layer, which is the precursor's if there is one.
    std::array<double, 2> mean_force(double time, Role role = Role::precursor) const {
        const auto& force = role == Role::main ? force_ : precursor_force_;
        return {force[0](&time), force[1](&time)};
    }
    double coriolis() const { return coriolis_; }
    /// Zero without rotation.
    std::array<double, 2> geostrophic_wind(double time) const;
    /// Of that wind, in degrees.
    double geostrophic_angle(double time) const { return angle_(&time) + steering_.turned / degree; }

    /// Where a controller turns the frame until the mean wind has a given direction.
    std::optional<double> steered_height() const { return steering_.height; }
    /// Before a step. `wind_angle` is that direction now, in radians.
    void steer(const Step& step, double wind_angle);
    PlaneForcing at(double time, Role role) const;

    void save(std::map<std::string, double>& numbers, double time) const;
    void load(const std::map<std::string, double>& numbers);
    /// The frame stays turned as another run left it, unless this one gives a new angle.
    void inherit(const std::map<std::string, double>& numbers, double time) {
        if (numbers.at("steering.given_angle") == angle_(&time)) load(numbers);
    }

private:
    struct Steering {
        std::optional<double> height;
        double angle = 0;
        std::array<double, 3> gains{};
        std::int64_t last_step = 0;
        double turned = 0, error_integral = 0;
        std::optional<double> last_error;
    };

    std::vector<config::Formula> force_, precursor_force_;
    double turning_ = 0;  // of the frame, in this step
    double coriolis_ = 0;
    config::Formula speed_, angle_;
    Steering steering_;
};

}  // namespace flumen::les
