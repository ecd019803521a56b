#include "run/recorder.hpp"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <utility>

#include "exec/timers.hpp"
#include "run/build_info.hpp"

namespace flumen::run {

Recorder::Recorder(const comm::World& world, Plan& plan, const RunFolder& folder, Log& log)
    : ranks_(world.ranks()),
      plan_(plan),
      folder_(folder),
      log_(log),
      series_(folder.series(), plan.series_columns),
      writer_(world,
              [&folder](const std::string& error) {
                  std::cerr << error + "\n";
                  add_error_to_log(folder.log(), error);
              }),
      last_snapshots_(plan.outputs.size()) {}

void Recorder::begin(bool resumed) {
    std::optional<fs::path> aside;
    ranks_.on_root([&] {
        aside = folder_.set_aside_after(clock().step, series_.goes_beyond(clock().step));
        if (aside) log_.line(fmt::format("Output from after step {} was moved to {}", clock().step, aside->string()));
        series_.start_at(clock().step);
        if (!plan_.outputs.empty()) fs::create_directories(folder_.snapshot_folder());
    });
    if (ranks_.any(aside.has_value())) write_tables();
    if (clock().step % plan_.series_steps == 0) row();
    if (resumed) last_checkpoint_ = clock().step;
    for (std::size_t n = 0; n < plan_.outputs.size() && !resumed; ++n)
        if (plan_.outputs[n].is_periodic()) snapshot(n);
}

void Recorder::after_step(double time_before) {
    writer_.throw_if_failed();
    if (clock().step % plan_.series_steps == 0) row();
    for (std::size_t n = 0; n < plan_.outputs.size(); ++n)
        if (plan_.outputs[n].is_due(clock(), time_before)) snapshot(n);
}

void Recorder::end() {
    row();
    for (std::size_t n = 0; n < plan_.outputs.size() && plan_.simulation.has_ended(); ++n) snapshot(n);
    checkpoint();
}

std::vector<double> Recorder::finite_values() {
    const exec::Phase phase("series");
    Solver& solver = plan_.simulation.solver();
    std::vector<double> values{clock().time, clock().dt};
    std::ranges::copy(solver.integrals(), std::back_inserter(values));
    std::ranges::copy(solver.probe_values(), std::back_inserter(values));
    for (std::size_t n = 0; n < values.size(); ++n) {
        if (std::isfinite(values[n])) continue;
        solver.time_step(clock());  // which may know the place
        throw RunError("{} is {}", plan_.series_columns[n], std::isnan(values[n]) ? "NaN" : "infinite");
    }
    return values;
}

void Recorder::row() {
    if (std::exchange(last_row_, clock().step) == clock().step) return;
    const auto values = finite_values();
    const exec::Phase phase("series");
    ranks_.on_root([&] { series_.append(clock().step, values); });
    std::string readings;
    for (const auto& name : plan_.simulation.solver().logged_integrals())
        readings += fmt::format(", {} = {:.4g}", name,
                                values[std::ranges::find(plan_.series_columns, name) - plan_.series_columns.begin()]);
    log_.set_readings(readings);
}

void Recorder::snapshot(std::size_t output) {
    if (std::exchange(last_snapshots_[output], clock().step) == clock().step) return;
    const exec::Phase phase("snapshots");
    const std::string& name = plan_.outputs[output].name;
    const io::SnapshotInfo info{folder_.snapshot_folder(),
                                RunFolder::with_step(name, clock().step),
                                plan_.settings.solver(),
                                program_name(),
                                plan_.settings.to_toml(),
                                clock().step,
                                clock().time};
    writer_.submit([&]() -> io::WriteJob {
        return [write = plan_.outputs[output].stage(info), name, time = info.time](const comm::Communicator& writers) {
            for (const auto& file : write(writers))
                if (writers.is_root()) io::add_to_time_series(file, name, time);
        };
    });
}

void Recorder::write_tables() {
    const auto tables = plan_.simulation.solver().tables();
    ranks_.on_root([&] { folder_.write_tables(tables); });
}

void Recorder::checkpoint() {
    {
        // A checkpoint vouches for all output up to its step.
        const exec::Phase phase("snapshots");
        writer_.drain();
    }
    if (last_checkpoint_ == clock().step) return;
    if (last_row_ != clock().step) finite_values();  // a state that has gone wrong must not replace a good one
    const exec::Phase phase("checkpoints");
    ranks_.on_root([&] { series_.flush(); });
    write_tables();
    io::CheckpointWriter checkpoint(folder_.checkpoint(clock().step), ranks_, plan_.checkpoint_layout);
    plan_.simulation.save(checkpoint);
    checkpoint.commit();
    last_checkpoint_ = clock().step;
    ranks_.on_root([&] { folder_.keep_newest_checkpoints(plan_.checkpoints_kept); });
}

}  // namespace flumen::run
