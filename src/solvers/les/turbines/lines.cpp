#include "solvers/les/turbines/lines.hpp"
#include "solvers/les/turbines/bending.hpp"

#include "exec/for_each_in_box.hpp"
#include "solvers/les/turbines/point_owners.hpp"

namespace flumen::les {
namespace detail {

/// Of one blade's points.
struct BladeSums {
    double thrust, torque, wind, induction;
};

class Lines : public TurbineModel {
public:
    Lines(config::Case& settings, const Flow& flow, std::set<std::string>& taken)
        : flow_(flow), farm_(settings, flow, taken) {
        names_ = farm_.names;
        reaches_ = farm_.reaches;
    }

    std::vector<std::string> reading_names() const override {
        std::vector<std::string> names{"thrust", "power", "generator_power", "rotor_speed", "pitch", "yaw"};
        if (!farm_.beams.empty()) names.insert(names.end(), {"tip_flap", "tip_edge", "tip_twist"});
        return names;
    }

    double longest_step() const override { return farm_.longest_step / flow_.scales.time(); }

    void start(const comm::Communicator& ranks) override {
        owners_.emplace(ranks, flow_.grid, farm_);
        footprint_.build(flow_.grid, reaches_);
        turbines_.upload(farm_.turbines);
        points_.upload(farm_.points);
        polars_.upload(farm_.polars);
        states_.upload(farm_.first_states);
        directions_.assign_bytes(farm_.blades, 0);
        blade_sums_.assign_bytes(farm_.blades, 0);
        samples_.assign_bytes(points_.size(), 0);
        loads_.assign_bytes(points_.size(), 0);
        downwash_.assign_bytes(points_.size(), 0);
        flexures_.assign_bytes(points_.size(), 0);
        if (!farm_.beams.empty()) bending_.start(farm_);
        farm_.yaws.view();
    }

    void respond(const Step& step, const RotorZone& zone, double* powers) override {
        const LinesView farm = view();
        const exec::FormulaView yaws = farm_.yaws.view();
        const double density = farm_.density, dt = step.dt * flow_.scales.time(),
                     time = step.time * flow_.scales.time();
        exec::for_each("lines.turn", states_.count(), [=] FLUMEN_DEVICE(int n) {
            const LineTurbine& turbine = farm.turbines[n];
            LineState state = farm.states[n];
            advance_drive_train(turbine, density, dt, state);
            state.yaw = degree * yaws(n, &time);
            if (turbine.is_due(step.number)) place_blades(turbine, state, farm.directions + turbine.first_blade);
            farm.states[n] = state;
        });
        if (std::ranges::any_of(farm_.turbines, [&](const auto& turbine) { return turbine.is_due(step.number); })) {
            find_loads(step.number, zone);
            follow_loads(step.number);
        }
        if (!farm_.beams.empty()) bending_.advance(farm, step.number, density, dt);
        const BladeSums* sums = blade_sums_.data();
        exec::for_each("lines.totals", states_.count(), [=] FLUMEN_DEVICE(int n) {
            const LineTurbine& turbine = farm.turbines[n];
            LineState& state = farm.states[n];
            if (turbine.is_due(step.number)) {
                BladeSums total{};
                for (const BladeSums* blade = sums + turbine.first_blade;
                     blade < sums + turbine.first_blade + turbine.blade_count(); ++blade)
                    total = {total.thrust + blade->thrust, total.torque + blade->torque, total.wind + blade->wind,
                             total.induction + blade->induction};
                const double points = turbine.blade_count() * turbine.points;
                state.thrust = total.thrust;
                state.torque = total.torque;
                state.free_wind = larger(0.0, total.wind / (points - smaller(total.induction, points / 2)));
            }
            powers[n] = density * state.torque * state.speed;
        });
    }

    void find_loads(std::int64_t step, const RotorZone& zone) {
        const LinesView farm = view();
        const double per_metre = 1 / flow_.scales.length, speed = flow_.scales.velocity;
        exec::for_each("lines.sample", points_.count(), [=] FLUMEN_DEVICE(int n) {
            const LinePoint point = farm.points[n];
            const LineTurbine& turbine = farm.turbines[point.turbine];
            if (!turbine.is_due(step)) return void(farm.samples[n] = {});
            const Real3 arm = point.blade < 0 ? Real3{} : scaled(point.radius, farm.directions[point.blade]);
            const Real3 at = scaled(per_metre, plus(farm.states[point.turbine].apex, arm));
            farm.samples[n] = turbine.samples_with_kernel && point.blade >= 0
                                  ? sample_around(zone, at, per_metre * turbine.width)
                                  : sample_at(zone, at);
        });
        owners_->gather_samples(farm.samples);
        const int first = owners_->first();
        exec::for_each("lines.loads", owners_->count(), [=] FLUMEN_DEVICE(int own) {
            const int n = first + own;
            const LinePoint point = farm.points[n];
            const LineTurbine& turbine = farm.turbines[point.turbine];
            if (!turbine.is_due(step)) return;
            const LineState& state = farm.states[point.turbine];
            const Real3 wind = scaled(speed / farm.samples[n].weight, farm.samples[n].velocity);
            farm.loads[n] = point.blade < 0 ? nacelle_load(turbine, state, wind)
                                            : blade_load(turbine, state, point, farm.directions[point.blade],
                                                         farm.polars, wind, farm.downwash[n], farm.flexures[n]);
        });
        owners_->share_loads(farm.loads);
    }

    /// Relaxes the tip correction, and has each blade's first point add up the blade.
    void follow_loads(std::int64_t step) {
        const LinesView farm = view();
        BladeSums* blade_sums = blade_sums_.data();
        exec::for_each("lines.blades", points_.count(), [=] FLUMEN_DEVICE(int n) {
            const LinePoint point = farm.points[n];
            const LineTurbine& turbine = farm.turbines[point.turbine];
            if (point.blade < 0 || !turbine.is_due(step)) return;
            const int own = (n - turbine.first_point) % turbine.points;
            if (turbine.optimal_width > 0) {
                constexpr double relaxation = 0.1;
                const Downwash target = missing_downwash(turbine, farm.points + n - own, farm.loads + n - own, own);
                Downwash& downwash = farm.downwash[n];
                downwash = {downwash.axial + relaxation * (target.axial - downwash.axial),
                            downwash.tangential + relaxation * (target.tangential - downwash.tangential)};
            }
            if (own > 0) return;
            const Real3 shaft = farm.states[point.turbine].shaft;
            BladeSums sums{};
            for (const PointLoad* load = farm.loads + n; load < farm.loads + n + turbine.points; ++load)
                sums = {sums.thrust - inner(load->force, shaft), sums.torque + load->torque,
                        sums.wind + load->axial_wind, sums.induction + load->induction};
            blade_sums[point.blade] = sums;
        });
    }

    void add_forces(const RotorZone& zone) const override {
        const LinesView farm = view();
        const Footprint::Column* columns = footprint_.columns().data();
        const int* listed = footprint_.turbines();
        const double metres = flow_.scales.length, per_acceleration = flow_.scales.time() / flow_.scales.velocity;
        exec::for_each_in_box(
            "lines.spread", zone.planes.count(), 1, footprint_.columns().count(),
            [=] FLUMEN_DEVICE(int plane, int, int n) {
                const Grid& grid = zone.grid;
                const Footprint::Column column = columns[n];
                const int k = zone.planes.first + plane;
                Real3 sum{};
                for (int entry = column.first; entry < column.end; ++entry) {
                    const LineTurbine& turbine = farm.turbines[listed[entry]];
                    const LineState& state = farm.states[listed[entry]];
                    const Real3 centre =
                        scaled(metres, offset_from(grid, scaled(1 / metres, state.apex), column.i * grid.dx,
                                                   column.j * grid.dy, grid.centre_height(k)));
                    const Real3* directions = farm.directions + turbine.first_blade;
                    const PointLoad* loads = farm.loads + turbine.first_point;
                    const Real3 at_centre = spread_force(turbine, directions, loads, centre);
                    const Real3 on_face =
                        spread_force(turbine, directions, loads, plus(centre, {0, 0, -metres * grid.dz / 2}));
                    sum = plus(sum, {at_centre[0], at_centre[1], on_face[2]});
                }
                for (int axis = 0; axis < 3; ++axis)
                    if (sum[axis] != 0)
                        zone.fields[axis](k, grid.site(column.i, column.j)) += per_acceleration * sum[axis];
            });
    }

    std::vector<double> readings() const override {
        std::vector<double> values;
        const auto states = states_.download();
        const auto tips = bending_.tips();
        for (std::size_t n = 0; n < states.size(); ++n) {
            const LineState& state = states[n];
            const LineTurbine& turbine = farm_.turbines[n];
            const double power = farm_.density * state.torque * state.speed;
            const bool has_generator = turbine.rotor.speed_control == SpeedControl::five_region;
            values.insert(
                values.end(),
                {farm_.density * state.thrust, power,
                 has_generator ? state.generator_torque * turbine.rotor.generator.gear_ratio * state.speed : power,
                 state.speed, turbine.pitch + state.pitch, state.yaw / degree});
            if (!tips.empty()) values.insert(values.end(), tips[n].items, tips[n].items + 3);
        }
        return values;
    }

    void add_tables(std::map<std::string, std::string>& tables) const override {
        std::string& text = tables["blades.csv"] =
            "turbine,blade,radius,speed,attack,lift,drag,axial_force,tangential_force\n";
        const auto loads = loads_.download();
        const auto states = states_.download();
        for (std::size_t n = 0; n < loads.size(); ++n) {
            const LinePoint& point = farm_.points[n];
            const LineTurbine& turbine = farm_.turbines[point.turbine];
            const int blade = point.blade - turbine.first_blade;
            if (point.blade < 0 || blade % turbine.sectors != 0) continue;
            const PointLoad& load = loads[n];
            const double per_length = farm_.density * turbine.sectors / turbine.segment();
            text += fmt::format("{},{},{},{},{},{},{},{},{}\n", names_[point.turbine], blade / turbine.sectors + 1,
                                point.radius, load.speed(), load.attack, load.lift, load.drag,
                                -per_length * inner(load.force, states[point.turbine].shaft),
                                per_length * load.torque / (point.radius * std::cos(turbine.rotor.precone)));
        }
    }

    void save(io::CheckpointWriter& checkpoint, bool is_root) const override {
        save_states(checkpoint, "lines", names_, states_, is_root);
        save_shared(checkpoint, "blade_directions", directions_, is_root);
        save_shared(checkpoint, "blade_loads", loads_, is_root);
        save_shared(checkpoint, "blade_downwash", downwash_, is_root);
        if (farm_.beams.empty()) return;
        save_shared(checkpoint, "blade_flexures", flexures_, is_root);
        bending_.save(checkpoint, is_root);
    }

    void load(const io::CheckpointReader& checkpoint) override {
        load_shared(checkpoint, "lines", states_);
        load_shared(checkpoint, "blade_directions", directions_);
        load_shared(checkpoint, "blade_loads", loads_);
        load_shared(checkpoint, "blade_downwash", downwash_);
        if (!farm_.beams.empty() && checkpoint.has("blade_flexures")) {
            load_shared(checkpoint, "blade_flexures", flexures_);
            bending_.load(checkpoint);
        }
        // A correction that has been switched off must not stay behind.
        for (const auto& turbine : farm_.turbines)
            if (turbine.optimal_width == 0)
                exec::fill_bytes(downwash_.data() + turbine.first_point, 0,
                                 sizeof(Downwash) * (turbine.nacelle_point() - turbine.first_point));
    }

    void inherit(const io::CheckpointReader& checkpoint) override {
        inherit_states(checkpoint, "lines", names_, states_,
                       [&](std::size_t n, LineState& state, const LineState& saved) {
                           const double given_speed = std::exchange(state, saved).speed;
                           if (farm_.turbines[n].rotor.speed_control == SpeedControl::fixed) state.speed = given_speed;
                       });
    }

private:
    LinesView view() const {
        auto& self = const_cast<Lines&>(*this);
        return {turbines_.data(),    points_.data(),          polars_.data(),
                self.states_.data(), self.directions_.data(), self.samples_.data(),
                self.loads_.data(),  self.downwash_.data(),   self.flexures_.data()};
    }

    const Flow& flow_;
    LineFarm farm_;
    std::optional<PointOwners> owners_;
    Footprint footprint_;
    exec::Array<LineTurbine> turbines_;
    exec::Array<LinePoint> points_;
    exec::Array<PolarRow> polars_;
    exec::Array<LineState> states_;
    exec::Array<Real3> directions_;
    exec::Array<BladeSums> blade_sums_;
    exec::Array<Sample> samples_;
    exec::Array<PointLoad> loads_;
    exec::Array<Downwash> downwash_;
    exec::Array<Flexure> flexures_;
    Bending bending_;
};

}  // namespace detail

std::unique_ptr<TurbineModel> read_lines(config::Case& settings, const Flow& flow, std::set<std::string>& names) {
    return std::make_unique<detail::Lines>(settings, flow, names);
}

}  // namespace flumen::les
