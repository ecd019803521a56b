// Incompressible flow between two planes: Fourier in x and y, second-order differences in z, Adams-Bashforth in time.
#include "run/solver.hpp"

#include "exec/timers.hpp"
#include "solvers/les/forcing/body.hpp"
#include "solvers/les/heat/temperature.hpp"
#include "solvers/les/initial/cold_start.hpp"
#include "solvers/les/initial/inherited.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/momentum/advection.hpp"
#include "solvers/les/momentum/momentum.hpp"
#include "solvers/les/momentum/projection.hpp"
#include "solvers/les/momentum/stresses.hpp"
#include "solvers/les/output/measures.hpp"
#include "solvers/les/output/snapshots.hpp"
#include "solvers/les/subgrid/model.hpp"
#include "solvers/les/subgrid/test_filter.hpp"
#include "solvers/les/time_step.hpp"

namespace flumen::les {
namespace {

Walls read_walls(config::Case& settings, Flow& flow) {
    const bool has_log_law = flow.bottom.kind == WallKind::log_law || flow.top.kind == WallKind::log_law;
    const Multiplier filter = has_log_law ? add_test_filter(settings, flow, 2).multiplier : Multiplier{};
    return {{settings, flow, flow.bottom, filter}, {settings, flow, flow.top, filter}};
}

class Les : public run::Solver {
public:
    explicit Les(config::Case& settings)
        : settings_(settings),
          flow_(settings),
          time_step_(settings, flow_),
          walls_(read_walls(settings, flow_)),
          advection_(flow_),
          stresses_(flow_, walls_),
          momentum_(settings, flow_),
          projection_(settings, flow_),
          large_scale_(settings, flow_),
          body_(settings, flow_),
          fringe_(settings, flow_),
          turbines_(settings, flow_),
          cold_start_(settings, flow_, large_scale_, fringe_),
          averages_(settings, flow_, turbines_),
          measures_(flow_, walls_),
          snapshots_(settings, flow_, averages_) {
        if (flow_.has_eddy_viscosity)
            subgrid_ = SubgridModels::make(settings.table("subgrid").text("model"), settings, flow_, walls_);
        if (flow_.heat.is_on) temperature_.emplace(flow_);
    }

    /// Advection needs no time step and finds the fastest flow, so the step begins here.
    double time_step(const run::Clock& clock) override {
        if (!std::exchange(has_advected_, true)) {
            advection_.apply();
            time_step_.read_peaks(*ranks_);
            if (subgrid_) subgrid_->check_update(time_step_.peak(vertical_speed));
        }
        return time_step_.choose(forcing_rate(clock.time), momentum_.sponge_frequency());
    }

    void advance(const run::Clock& clock, double dt) override {
        if (std::isinf(dt))
            throw RunError(
                "nothing moves or drives the flow, so nothing sets a time step; give time.dt or time.max_dt");
        const double weight = last_dt_ > 0 ? 1 + dt / (2 * last_dt_) : 1;
        const Step step{clock.step + 1, ++age_, clock.time + dt, dt, weight, 1 - weight};
        // With a fixed step LESGO keeps the weight 3/2 on the first, which lets fluid through the ends and overheats.
        const double excess = flow_.lesgo_compat && last_dt_ == 0 && time_step_.is_fixed() ? 0.5 : 0;

        apply_walls(flow_.forcing_time(step));
        if (subgrid_) subgrid_->update(step);
        stresses_.apply(length_squared_.data());
        body_.apply(step);
        turbines_.apply(step, averages_.counts(step));
        std::vector<HaloPart> halos{{flow_.stress[zz], 1, 0}};
        if (temperature_) {
            temperature_->advance({step.number, step.age, step.time, dt, weight + excess, step.old_weight});
            halos.push_back({flow_.temperature, 1, 0});
        }
        flow_.storage.exchange_halos(halos);
        if (temperature_) temperature_->add_buoyancy();
        momentum_.advance(step, large_scale_.advance(step, flow_.forcing_time(step), steered_wind_angle()));
        projection_.apply(step, -excess * dt);
        fringe_.apply(step);
        flow_.exchange_state();
        averages_.sample(step);

        has_advected_ = false;
        last_dt_ = dt;
        last_cfl_ = time_step_.cfl_of(dt);
        time_ = step.time;
    }

    void start(const comm::Communicator& ranks) override {
        check();
        allocate(ranks);
        for (int field = 0; field < (flow_.heat.is_on ? 4 : 3); ++field) cold_start_.fill(field);
        flow_.exchange_state();
        const BoxMeans means = measures_.box_means(ranks);
        if (!std::isfinite(means.kinetic_energy + means.temperature))
            cold_start_.refuse(std::isfinite(means.kinetic_energy) ? 3 : 0);
        // A boundary layer's wind is some twenty friction velocities.
        if (!flow_.scales.given && means.kinetic_energy > 0)
            flow_.typical_speed = std::sqrt(2 * means.kinetic_energy) / 20;
        settle(!flow_.lesgo_compat);
    }

    void resume(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        if (checkpoint.has("temperature") != flow_.heat.is_on)
            settings_.table("initial").refuse(
                "temperature",
                "cannot be added or dropped in a resumed run. Start a new run from this one with --from.");
        allocate(ranks);
        const auto& numbers = checkpoint.manifest().numbers;
        flow_.storage.load_all(checkpoint);
        if (subgrid_) subgrid_->load(numbers);
        large_scale_.load(numbers);
        turbines_.load(checkpoint, averages_.load(checkpoint));
        flow_.peaks.upload({0, numbers.at("eddy_viscosity_peak"), 0});
        last_dt_ = numbers.at("last_dt");
        last_cfl_ = numbers.at("last_cfl");
        load_history(checkpoint);
    }

    void start_from(const comm::Communicator& ranks, const io::CheckpointReader& checkpoint) override {
        const Inherited parent(checkpoint, flow_);
        allocate(ranks);
        for (const Field field : {flow_.u, flow_.v, flow_.w}) parent.fill(field, field.id == flow_.w.id);
        if (flow_.heat.is_on && !parent.fill(flow_.temperature, false)) cold_start_.fill(3);
        if (subgrid_) subgrid_->inherit(checkpoint, parent.has_same_grid());
        large_scale_.inherit(checkpoint.manifest().numbers, checkpoint.manifest().time);
        turbines_.inherit(checkpoint);
        flow_.exchange_state();
        load_history(checkpoint);
        settle(!parent.has_same_grid());
    }

    void save(io::CheckpointWriter& checkpoint) override {
        time_step({0, time_, 0});  // stops the run before a state that has blown up is saved
        auto& numbers = checkpoint.manifest().numbers;
        numbers.insert({{"age", age_},
                        {"typical_speed", flow_.typical_speed},
                        {"last_dt", last_dt_},
                        {"last_cfl", last_cfl_},
                        {"eddy_viscosity_peak", time_step_.peak(eddy_viscosity_peak)}});
        save_grid(flow_, numbers);
        if (subgrid_) subgrid_->save(numbers);
        large_scale_.save(numbers, time_);
        averages_.save(numbers);
        flow_.storage.save(checkpoint);
        turbines_.save(checkpoint, ranks_->is_root());
    }

    std::vector<std::string> integral_names() const override {
        std::vector<std::string> names;
        for (const auto& [name, value] : columns({}, 0)) names.push_back(name);
        std::ranges::copy(turbines_.reading_names(), std::back_inserter(names));
        return names;
    }

    std::vector<double> integrals() override {
        std::vector<double> values;
        for (const auto& [name, value] : columns(measures_.box_means(*ranks_), steered_wind_angle()))
            values.push_back(value);
        std::ranges::copy(turbines_.readings(), std::back_inserter(values));
        return values;
    }

    std::map<std::string, double> results() override {
        auto results = turbines_.results();
        results["averaged_time"] = averages_.duration();
        return results;
    }

    std::map<std::string, std::string> tables() override {
        std::map<std::string, std::string> tables;
        averages_.add_tables(*ranks_, tables);
        turbines_.add_tables(tables);
        return tables;
    }

    run::Estimate estimate(int ranks) const override {
        const Grid& grid = flow_.grid;
        const std::string size_key = settings_.table("mesh").place("cells");
        if (ranks > most_ranks(grid))
            throw InputError("{}: {} planes are too few for {} ranks, which need {} each; take at most {}", size_key,
                             grid.nz, ranks, halo_depth, most_ranks(grid));
        const Range slab{0, (grid.nz + ranks - 1) / ranks + (ranks > 1 ? halo_depth : 0)};
        return {.decomposition = fmt::format("slabs in z of at most {} planes", (grid.nz + ranks - 1) / ranks),
                .cells = static_cast<double>(cells()),
                .most_ranks = most_ranks(grid),
                .memory_per_rank = flow_.storage.bytes(slab) + flow_.transforms.workspace_bytes(slab) +
                                   projection_.memory(slab, ranks),
                .checkpoint_size = flow_.storage.saved_bytes(),
                .snapshot_size_per_field = sizeof(double) * snapshots_.largest_region(),
                .size_key = size_key,
                .caveat = ""};
    }

    std::vector<exec::FieldInfo> fields() const override { return snapshots_.fields(); }
    std::vector<exec::FieldInfo> probe_fields() const override { return measures_.probe_fields(); }
    std::vector<std::string> logged_integrals() const override {
        return {"kinetic_energy", "wall_stress_x", "divergence", "cfl"};
    }
    void add_probe(const config::Section& probe) override { measures_.add_probe(probe); }
    run::SnapshotStager add_output(const config::Section& output, const std::vector<int>& fields) override {
        return snapshots_.add_output(output, fields);
    }
    void check() const override {
        cold_start_.check();
        if (!turbines_.force(0) && !body_.is_on() && fringe_.uniform_target().empty())
            cold_start_.require_disturbance();
    }
    std::string time_step_limit() override { return time_step_.place(*ranks_); }
    std::int64_t cells() const override { return std::int64_t{flow_.grid.nx} * flow_.grid.ny * flow_.grid.nz; }
    std::vector<double> probe_values() override { return measures_.probe_values(*ranks_); }

private:
    void allocate(const comm::Communicator& ranks) {
        ranks_.emplace(ranks);
        flow_.grid.slab = slab_of(flow_.grid, ranks.rank(), ranks.size());
        ranks.together([&] {
            flow_.storage.allocate(ranks);
            flow_.transforms.build();
            flow_.peaks.assign_bytes(peak_count, 0);
            momentum_.start();
            fringe_.start();
            projection_.start(ranks);
            turbines_.start(ranks);
        });
        if (!subgrid_) return;
        std::vector<double> squares(flow_.grid.nz + 1);
        for (int k = 0; k <= flow_.grid.nz; ++k) squares[k] = std::pow(subgrid_->length(k), 2);
        length_squared_.upload(squares);
        subgrid_->start();
    }

    void load_history(const io::CheckpointReader& checkpoint) {
        time_ = checkpoint.manifest().time;
        age_ = static_cast<std::int64_t>(checkpoint.number("age"));
        flow_.typical_speed = checkpoint.number("typical_speed");
    }

    /// Makes a new state whole: free of divergence, and with the stresses that the first row and time step show.
    void settle(bool projects) {
        if (projects) {
            projection_.apply({0, 0, time_, 1, 1, 0}, 0);
            flow_.storage.clear(flow_.pressure);
            flow_.exchange_state();
        }
        apply_walls(time_);
        stresses_.apply(length_squared_.data());
        walls_.bottom.reset();
    }

    void apply_walls(double time) const {
        const exec::Phase phase("walls");
        walls_.bottom.apply(time);
        walls_.top.apply(time);
    }

    double steered_wind_angle() const {
        const auto height = large_scale_.steered_height();
        return height ? measures_.wind_angle(*ranks_, *height) : 0;
    }

    /// One over the time in which the forces would move a flow at rest by a cell, or turn it by a radian.
    double forcing_rate(double time) const {
        const Grid& grid = flow_.grid;
        const auto force = large_scale_.mean_force(time), wind = large_scale_.geostrophic_wind(time);
        const double turning = std::fabs(large_scale_.coriolis());
        const double push =
            std::hypot(force[0], force[1]) + turning * std::hypot(wind[0], wind[1]) + body_.strength(time);
        return std::max({std::sqrt(push / std::min(grid.dx, grid.dy)), turning, walls_.bottom.convective_rate(time),
                         fringe_.crossing_rate(time)});
    }

    std::vector<std::pair<std::string, double>> columns(const BoxMeans& means, double wind_angle) const {
        std::vector<std::pair<std::string, double>> all{{"kinetic_energy", means.kinetic_energy},
                                                        {"wall_stress_x", means.bottom[0]},
                                                        {"wall_stress_y", means.bottom[1]},
                                                        {"divergence", means.divergence},
                                                        {"cfl", last_cfl_},
                                                        {"mean_u", means.u},
                                                        {"mean_v", means.v}};
        if (flow_.top.is_wall())
            all.insert(all.end(), {{"top_stress_x", means.top[0]}, {"top_stress_y", means.top[1]}});
        if (flow_.heat.is_on)
            all.insert(all.end(), {{"mean_temperature", means.temperature}, {"wall_heat_flux", means.bottom[2]}});
        if (large_scale_.steered_height())
            all.insert(all.end(), {{"wind_angle", wind_angle / degree},
                                   {"geostrophic_angle", large_scale_.geostrophic_angle(time_)}});
        return all;
    }

    config::Case& settings_;
    Flow flow_;
    TimeStep time_step_;
    Walls walls_;
    Advection advection_;
    Stresses stresses_;
    Momentum momentum_;
    Projection projection_;
    LargeScaleForcing large_scale_;
    BodyForcing body_;
    Fringe fringe_;
    Turbines turbines_;
    ColdStart cold_start_;
    Averages averages_;
    Measures measures_;
    Snapshots snapshots_;
    std::unique_ptr<SubgridModel> subgrid_;
    std::optional<Temperature> temperature_;

    std::optional<comm::Communicator> ranks_;
    exec::Array<double> length_squared_;
    bool has_advected_ = false;
    std::int64_t age_ = 0;
    double time_ = 0;
    double last_dt_ = 0;  // zero before the first step
    double last_cfl_ = 0;
};

class LesKind : public run::SolverKind {
    void declare_keys(config::Schema& schema) const override {
        for (const auto keys : {mesh_keys, Flow::keys, subgrid_keys, Wall::keys, LargeScaleForcing::keys,
                                BodyForcing::keys, Momentum::keys, Fringe::keys, ColdStart::keys, Turbines::keys,
                                Averages::keys, Projection::keys, TimeStep::keys, Snapshots::keys})
            schema.add(keys());
        schema.repeated.insert({"disks", "lines", "rotor"});
    }

    std::unique_ptr<run::Solver> make(config::Case& settings) const override { return std::make_unique<Les>(settings); }
};

const run::Solvers::Entry<LesKind> les{"les"};

}  // namespace
}  // namespace flumen::les
