#include "solvers/les/domain.hpp"

#include "exec/timers.hpp"
#include "solvers/les/initial/cold_start.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/subgrid/test_filter.hpp"

namespace flumen::les {
namespace {

/// Of third order, and with one old tendency like Adams-Bashforth (Wray 1990; Spalart, Moser and Rogers 1991).
constexpr struct {
    double begun, new_weight, old_weight;
} runge_kutta_stages[] = {{0, 8.0 / 15, 0}, {8.0 / 15, 5.0 / 12, -17.0 / 60}, {2.0 / 3, 0.75, -5.0 / 12}};

Walls read_walls(config::Case& settings, Flow& flow) {
    const bool has_log_law = flow.bottom.kind == WallKind::log_law || flow.top.kind == WallKind::log_law;
    const Multiplier filter = has_log_law ? add_test_filter(settings, flow, 2).multiplier : Multiplier{};
    return {{settings, flow, flow.bottom, filter}, {settings, flow, flow.top, filter}};
}

}  // namespace

Domain::Domain(config::Case& settings, Role role)
    : flow(settings, role),
      time_step(settings, flow),
      walls(read_walls(settings, flow)),
      solid(settings, flow),
      body(settings, flow),
      advection_(flow),
      stresses_(flow, walls, solid),
      momentum_(settings, flow),
      projection_(settings, flow) {
    if (flow.has_eddy_viscosity)
        subgrid = SubgridModels::make(settings.table("subgrid").text("model"), settings, flow, walls);
    if (flow.heat.is_on) temperature_.emplace(flow);
}

double Domain::memory(Range slab, int ranks) const {
    return flow.storage.bytes(slab) + flow.transforms.workspace_bytes(slab) + projection_.memory(slab, ranks);
}

void Domain::allocate(const comm::Communicator& ranks, const std::function<void()>& more) {
    ranks_.emplace(ranks);
    flow.grid.slab = slab_of(flow.grid, ranks.rank(), ranks.size());
    ranks.together([&] {
        flow.storage.allocate(ranks);
        flow.transforms.build();
        flow.peaks.assign_bytes(peak_count, 0);
        momentum_.start();
        projection_.start(ranks);
        if (more) more();
    });
    solid.start(ranks);
    if (!subgrid) return;
    std::vector<double> squares(flow.grid.nz + 1);
    for (int k = 0; k <= flow.grid.nz; ++k) squares[k] = std::pow(subgrid->length(k), 2);
    length_squared_.upload(squares);
    subgrid->start();
}

void Domain::fill(const ColdStart& start) {
    for (int field = 0; field < (flow.heat.is_on ? 4 : 3); ++field) start.fill(flow, field);
    flow.exchange_state();
    needs_projection = !flow.lesgo_compat;
}

void Domain::inherit(const io::CheckpointReader& checkpoint, const ColdStart& start) {
    const Inherited parent(checkpoint, flow);
    for (const Field field : {flow.u, flow.v, flow.w}) parent.fill(field, field.id == flow.w.id);
    if (flow.heat.is_on && !parent.fill(flow.temperature, false)) start.fill(flow, 3);
    if (subgrid) subgrid->inherit(checkpoint, parent.has_same_grid());
    flow.exchange_state();
    flow.typical_speed = checkpoint.number("typical_speed");
    needs_projection = !parent.has_same_grid();
}

/// Free of divergence, at rest in solids, and with the stresses that the first row and time step show.
void Domain::settle(double time) {
    if (needs_projection) {
        projection_.apply({0, 0, time, 1, 1, 0}, 0);
        flow.storage.clear(flow.pressure);
    }
    solid.settle();
    flow.exchange_state();
    walls.bottom.settle(time_step.nominal_cfl());
    apply_walls(time);
    stresses_.apply(length_squared_.data());
    walls.bottom.reset();
}

void Domain::load(const io::CheckpointReader& checkpoint) {
    std::map<std::string, double> numbers;
    for (const auto& [name, value] : checkpoint.manifest().numbers)
        if (name.starts_with(flow.storage.prefix())) numbers[name.substr(flow.storage.prefix().size())] = value;
    solid.load(numbers);
    flow.storage.load_all(checkpoint);
    if (subgrid) subgrid->load(numbers);
    walls.bottom.load(numbers);
    flow.peaks.upload({0, numbers.at("eddy_viscosity_peak"), 0});
    flow.typical_speed = numbers.at("typical_speed");
}

void Domain::save(io::CheckpointWriter& checkpoint) const {
    std::map<std::string, double> numbers{{"typical_speed", flow.typical_speed},
                                          {"eddy_viscosity_peak", time_step.peak(eddy_viscosity_peak)}};
    save_grid(flow, numbers);
    if (subgrid) subgrid->save(numbers);
    walls.bottom.save(numbers);
    solid.save(numbers);
    for (const auto& [name, value] : numbers) checkpoint.manifest().numbers[flow.storage.prefix() + name] = value;
    flow.storage.save(checkpoint);
}

double Domain::longest_step(double forcing_rate) {
    if (!std::exchange(has_advected_, true)) {
        advection_.apply();
        time_step.read_peaks(*ranks_);
        if (subgrid) subgrid->check_update(time_step.peak(vertical_speed));
    }
    return time_step.choose(forcing_rate, momentum_.sponge_frequency());
}

void Domain::advance(const Step& step, const Drivers& drivers) {
    has_advected_ = false;
    if (!flow.is_runge_kutta) return take_stage(step, drivers);
    for (const auto& [begun, new_weight, old_weight] : runge_kutta_stages)
        take_stage({step.number, step.age, step.time, step.dt, new_weight, old_weight, begun}, drivers);
}

void Domain::take_stage(const Step& stage, const Drivers& drivers) {
    const bool is_last = !flow.is_runge_kutta || stage.begun == runge_kutta_stages[2].begun;
    // With a fixed step LESGO keeps the weight 3/2 on the first, which lets fluid through the ends and overheats.
    const double excess = flow.lesgo_compat && stage.old_weight == 0 && time_step.is_fixed() ? 0.5 : 0;
    const PlaneForcing forcing = drivers.forcing(stage);

    if (stage.is_first())
        walls.bottom.update(stage, forcing);
    else
        advection_.apply();
    solid.book_advection(stage);
    apply_walls(flow.forcing_time(stage));
    if (subgrid && stage.is_first()) {
        if (subgrid->filters_in(stage)) solid.smooth_velocity();
        subgrid->update(stage);
    }
    stresses_.apply(length_squared_.data());
    body.apply(stage);
    if (drivers.add_forces) drivers.add_forces(stage);

    std::vector<HaloPart> halos{{flow.stress[zz], 1, 0}};
    if (solid.has_stresses()) halos.insert(halos.end(), {{flow.stress[xz], 0, 1}, {flow.stress[yz], 0, 1}});
    if (temperature_) {
        // LESGO takes the buoyancy of the new θ, which would cost Runge-Kutta its order.
        if (flow.is_runge_kutta) temperature_->add_buoyancy();
        temperature_->advance(
            {stage.number, stage.age, stage.time, stage.dt, stage.new_weight + excess, stage.old_weight});
        if (!flow.is_runge_kutta) halos.push_back({flow.temperature, 1, 0});
    }
    flow.storage.exchange_halos(halos);
    if (temperature_ && !flow.is_runge_kutta) temperature_->add_buoyancy();
    momentum_.advance(stage, forcing);
    projection_.apply(stage, -excess * stage.dt);
    if (is_last && drivers.blend) drivers.blend(stage);
    solid.stop_flow(stage);
    flow.exchange_state();
}

void Domain::apply_walls(double time) const {
    const exec::Phase phase("walls");
    walls.bottom.apply(time);
    walls.top.apply(time);
}

}  // namespace flumen::les
