#include "solvers/les/turbines/bending.hpp"

#include "exec/for_each.hpp"
#include "solvers/les/turbines/model.hpp"

namespace flumen::les {
namespace detail {

/// One blade, whose sectors share its loads and its motion.
struct FlexibleBlade {
    const LinesView& farm;
    const LineTurbine& turbine;
    const LineState& state;
    int number;
    bool has_new_loads;

    FLUMEN_KERNEL int point(int sector, int n) const {
        return turbine.first_point + (number * turbine.sectors + sector) * turbine.points + n;
    }
    FLUMEN_KERNEL const Real3& direction(int sector) const {
        return farm.directions[turbine.first_blade + number * turbine.sectors + sector];
    }

    /// Returns the tip's deflection.
    FLUMEN_KERNEL double bend(const Beam& beam, int way, double density, double dt, BeamState& motion) const {
        const auto shape = [&](int n) { return BeamShape::at((n + 0.5) * turbine.segment(), beam.length); };
        BeamVector loads{};
        for (int sector = 0; sector < turbine.sectors; ++sector) {
            const Real3 across = bend_directions(turbine, state, direction(sector))[way];
            for (int n = 0; n < turbine.points; ++n)
                shape(n).add_load(-density * inner(farm.loads[point(sector, n)].force, across), loads);
        }
        BeamState own = motion;
        if (has_new_loads) own.felt_speed = own.speed;
        beam.advance({way, state.speed, turbine.rotor.precone,
                      -earth_gravity * bend_directions(turbine, state, direction(0))[way][2],
                      -earth_gravity * direction(0)[2], turbine.feels_speed ? density : 0},
                     dt, loads, own);
        motion = own;
        for (int n = 0; n < turbine.points; ++n)
            for (int sector = 0; sector < turbine.sectors; ++sector)
                farm.flexures[point(sector, n)].speed[way] = shape(n).of(own.speed);
        return own.deflection[beam_unknowns - 2];
    }

    /// Static: each section carries the moments of all beyond it. Returns the tip's twist.
    FLUMEN_KERNEL double twist(double density) const {
        const auto moment = [&](int n) {
            double sum = 0;
            for (int sector = 0; sector < turbine.sectors; ++sector)
                sum += density * farm.loads[point(sector, n)].pitching;
            return sum;
        };
        double beyond = 0, angle = 0;
        for (int n = 0; n < turbine.points; ++n) beyond += moment(n);
        for (int n = 0; n < turbine.points; ++n) {
            const double half_compliance =
                turbine.segment() / (2 * degree * farm.points[point(0, n)].torsion_stiffness);
            angle += half_compliance * beyond;
            for (int sector = 0; sector < turbine.sectors; ++sector) farm.flexures[point(sector, n)].twist = angle;
            beyond -= moment(n);
            angle += half_compliance * beyond;
        }
        return angle;
    }
};

}  // namespace detail

void Bending::start(const LineFarm& farm) {
    std::vector<Blade> blades;
    for (int turbine = 0; turbine < std::ssize(farm.turbines); ++turbine)
        for (int number = 0; number < farm.turbines[turbine].rotor.blades && farm.turbines[turbine].beam >= 0; ++number)
            blades.push_back({turbine, number});
    blades_.upload(blades);
    beams_.upload(farm.beams);
    states_.assign_bytes(2 * blades.size(), 0);
    tips_.assign_bytes(farm.turbines.size(), 0);
}

void Bending::advance(const LinesView& farm, std::int64_t step, double density, double dt) {
    const Blade* blades = blades_.data();
    const Beam* beams = beams_.data();
    BeamState* states = states_.data();
    Real3* tips = tips_.data();
    const int count = blades_.count();
    exec::for_each("lines.bend", 3 * count, [=] FLUMEN_DEVICE(int task) {
        const int way = task / count, n = task % count;
        const LineTurbine& turbine = farm.turbines[blades[n].turbine];
        const detail::FlexibleBlade blade{farm, turbine, farm.states[blades[n].turbine], blades[n].number,
                                          turbine.is_due(step)};
        const double tip =
            way < 2 ? blade.bend(beams[turbine.beam], way, density, dt, states[2 * n + way]) : blade.twist(density);
        if (blades[n].number == 0) tips[blades[n].turbine][way] = tip;
    });
}

void Bending::save(io::CheckpointWriter& checkpoint, bool is_root) const {
    save_shared(checkpoint, "blade_bending", states_, is_root);
    save_shared(checkpoint, "blade_tips", tips_, is_root);
}

void Bending::load(const io::CheckpointReader& checkpoint) {
    load_shared(checkpoint, "blade_bending", states_);
    load_shared(checkpoint, "blade_tips", tips_);
}

}  // namespace flumen::les
