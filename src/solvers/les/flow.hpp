// The grid, the fields and the constants that all parts of the solver share.
#pragma once

#include <array>

#include "config/case.hpp"
#include "solvers/les/mesh/sweep.hpp"

namespace flumen::les {

inline constexpr double earth_gravity = 9.81;  // m/s²

enum class WallKind : std::uint8_t { free, no_slip, log_law };

/// One end of the box.
struct End {
    bool is_top = false;
    WallKind kind = WallKind::free;
    bool has_layer = false;            // the integral model, in place of the log law's stress
    std::array<double, 2> velocity{};  // of a no-slip wall
    config::Formula roughness{};       // of x and y, under the log law

    bool is_wall() const { return kind != WallKind::free; }
    const char* name() const { return is_top ? "top" : "bottom"; }
    int face(const Grid& grid) const { return is_top ? grid.nz : 0; }
    int cell(const Grid& grid) const { return is_top ? grid.nz - 1 : 0; }
    /// +1 if z points into the fluid.
    double inward() const { return is_top ? -1 : 1; }
};

/// The case's units of length, speed and temperature, in SI.
struct Scales {
    double length = 1, velocity = 1, temperature = 1;
    bool given = false;

    double time() const { return length / velocity; }
};

struct HeatModel {
    bool is_on = false;
    double buoyancy = 0;  // g / θ_reference; zero for a passive scalar
    double gravity = 0;
    double diffusivity = 0;
    double inverse_prandtl = 0;  // of the subgrid model
    double lapse_rate = 0;
};

/// The components of a symmetric tensor, in this order wherever one is a list.
enum Component : std::uint8_t { xx, yy, zz, xy, xz, yz };

/// The step that is being taken.
struct Step {
    std::int64_t number;  // from 1
    std::int64_t age;     // likewise, but from the cold start, through every run that this one came from
    double time;          // at its end
    double dt;
    double new_weight, old_weight;  // of this stage's tendency and of the last one
    double begun = 0;               // the share of the step at which this stage's fields stand

    bool is_first() const { return begun == 0; }
};

/// The largest values of the last step, which limit the next.
enum Peak : std::uint8_t { advection_rate_squared, eddy_viscosity_peak, vertical_speed, peak_count };

enum class Role : std::uint8_t { main, precursor };

struct Flow {
    Flow(config::Case& settings, Role its_role);
    Flow(const Flow&) = delete;
    Flow& operator=(const Flow&) = delete;

    static std::vector<config::Key> keys();

    Modes modes(Field field) const { return storage.modes(field); }
    Sites sites(Field field) const { return storage.sites(field); }
    double* peak(Peak which) { return peaks.data() + which; }
    /// The name of an SI unit or, in a case with its own scales, of the scaled one.
    std::string unit(const std::string& si) const;
    /// The time at which a step takes its forcing: that of its fields, for second order. LESGO takes the new one.
    double forcing_time(const Step& step) const {
        return lesgo_compat ? step.time : step.time - (1 - step.begun) * step.dt;
    }
    /// The steps from one update of a slow model to the next.
    int usual_interval() const { return is_runge_kutta ? 1 : 5; }
    /// The same with the velocity that is smooth inside solids, for filtering.
    Combination smoothed(Combination sum) const;
    /// From height z to the nearest wall; infinite if there is none.
    double wall_distance(double z) const;
    /// Collective. Brings the neighbours' planes of u, v, w and θ up to date.
    void exchange_state();

    Role role;
    bool lesgo_compat;
    bool is_runge_kutta;
    Scales scales;
    double viscosity;
    double von_karman;
    bool has_eddy_viscosity;
    Grid grid;
    End bottom, top;
    HeatModel heat;

    /// About the friction velocity, for constants that have units; 1 in a case with its own scales.
    double typical_speed = 1;

    Storage storage{grid, role == Role::precursor ? "precursor_" : ""};
    Transforms transforms{grid, storage};
    exec::Array<double> peaks;

    Field u, v, w, temperature;
    Field pressure;                  // p/ρ + |u|²/2
    std::array<Field, 3> tendency;   // advection and body forces
    Field heating;                   // likewise, for θ
    std::array<Field, 6> stress;     // xz and yz on faces, the others at centres
    std::array<Field, 3> heat_flux;  // z on faces
    Field eddy_viscosity;            // on faces
    Field coefficient;               // Cs², on faces

    /// What the rest of the solver sees of the solids. Without any, there are no planes and no fields.
    struct Solids {
        Range planes;
        double roughness = 0;
        std::array<Field, 2> distance;  // of the centres and of the faces
        std::array<Field, 3> smooth;    // the velocity
        std::array<Field, 3> force;     // on the fluid, in the last step
        Field drag;                     // minus each plane's mean of that
        Field advected;  // each plane's mean gain by advection in the last step, along x and y; and then in its last
                         // stage
    } solids;
};

}  // namespace flumen::les
