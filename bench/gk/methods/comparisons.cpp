// Whole steps against the plain path, checkpoints against the disk, and the mesh's set-up.
#include <algorithm>
#include <fstream>

#include "equal_error.hpp"
#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "plain.hpp"
#include "run/bench_case.hpp"
#include "run/checkpoint_keys.hpp"

namespace flumen::gk {
namespace {

struct StepTiming {
    double seconds = HUGE_VAL;
    Figures figures;
    std::vector<double> potential;
};

StepTiming time_steps(const config::CaseSource& source, const comm::Communicator& ranks, bool is_plain) {
    Run run(source, ranks);
    const Model& model = run.solver.model();
    std::unique_ptr<Sweeps> plain;
    if (is_plain) {
        if (model.spectrum.is_used())
            plain = std::make_unique<PlainSpectralSweeps>(model, run.solver.mesh(), run.solver.plasma());
        else
            plain = std::make_unique<PlainSweeps>(model, run.solver.mesh(), run.solver.plasma());
        run.solver.plasma().use(*plain);
    }
    run.simulation.step();  // in which the solves have no guesses
    StepTiming timing;
    for (int n = 0; n < run.repeats; ++n) {
        exec::take_phase_seconds();
        const double seconds = seconds_of(ranks, [&] { run.simulation.step(); });
        if (seconds > timing.seconds) continue;
        timing.seconds = seconds;
        const auto cells = static_cast<double>(run.solver.cells());
        timing.figures = {{"milliseconds_per_step", 1e3 * seconds}, {"point_stages_per_second", 4 * cells / seconds}};
        for (const auto& [phase, spent] : exec::take_phase_seconds())
            timing.figures.emplace_back(phase + "_ms", 1e3 * spent);
        if (is_plain) continue;
        std::int64_t bytes = 0;
        for (const auto& [start, size] : exec::registered_arrays()) bytes += static_cast<std::int64_t>(size);
        timing.figures.insert(timing.figures.end(),
                              {{"points", cells}, {"bytes_per_point", static_cast<double>(ranks.sum(bytes)) / cells}});
    }
    timing.potential.resize(run.solver.mesh().view().size());
    exec::download(timing.potential.data(), run.solver.plasma().stage().fields(0, field::potential),
                   timing.potential.size() * sizeof(double));
    return timing;
}

Figures compare_steps(const config::CaseSource& source, const comm::Communicator& ranks, bool with_plain) {
    const StepTiming fused = time_steps(source, ranks, false);
    Figures figures = fused.figures;
    if (!with_plain || ranks.size() > 1) return figures;
    const StepTiming plain = time_steps(source, ranks, true);
    for (const auto& [name, value] : plain.figures) figures.emplace_back("plain_" + name, value);
    double largest = 0;
    double difference = 0;
    for (std::size_t n = 0; n < plain.potential.size(); ++n) {
        largest = std::max(largest, std::abs(plain.potential[n]));
        difference = std::max(difference, std::abs(plain.potential[n] - fused.potential[n]));
    }
    figures.insert(figures.end(), {{"difference", difference / largest}, {"speedup", plain.seconds / fused.seconds}});
    return figures;
}

/// The bare bytes of f, `copies` times over, with no description and no checksum.
void dump(Plasma& plasma, const io::fs::path& path, int copies) {
    constexpr std::size_t piece = 1 << 23;
    const std::size_t size = plasma.stage().phase.layers() * plasma.stage().layer_size();
    exec::Staging staging;
    std::ofstream file(path, std::ios::binary);
    for (int copy = 0; copy < copies; ++copy)
        for (std::size_t first = 0; first < size; first += piece) {
            const std::size_t count = std::min(piece, size - first);
            file.write(reinterpret_cast<const char*>(on_host(plasma.f() + first, count, staging)),
                       static_cast<std::streamsize>(count * sizeof(double)));
        }
    file.close();
    if (!file) io::cannot_write(path);
    io::flush_to_disk(path);
}

Figures compare_checkpoints(const config::CaseSource& source, const comm::Communicator& ranks) {
    Run run(source, ranks);
    Plasma& plasma = run.solver.plasma();
    const auto layout = run::checkpoint_layout(run.settings.table("checkpoint"));
    const double own_bytes =
        static_cast<double>(plasma.stage().phase.layers() * plasma.stage().layer_size()) * sizeof(double);
    const auto memory_before = static_cast<double>(exec::host_peak_memory());
    std::array<double, 4> seconds{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    for (int n = 0; n < run.repeats; ++n) {
        const run::ScratchFolder folder(ranks);
        const auto time = [&](int which, const std::function<void()>& work) {
            seconds[which] = std::min(seconds[which], seconds_of(ranks, work));
        };
        time(0, [&] {
            io::CheckpointWriter checkpoint(folder / "checkpoint", ranks, layout);
            run.simulation.save(checkpoint);
            checkpoint.commit();
        });
        time(1, [&] { ranks.together([&] { dump(plasma, folder / std::to_string(ranks.rank()), 1); }); });
        time(2, [&] { ranks.on_root([&] { dump(plasma, folder / "whole", ranks.size()); }); });
        time(3, [&] { plasma.resume(io::CheckpointReader(folder / "checkpoint", ranks)); });
    }
    const auto bytes = static_cast<double>(ranks.sum(static_cast<std::int64_t>(own_bytes)));
    const double extra = static_cast<double>(exec::host_peak_memory()) - memory_before;
    return {{"gigabytes", bytes / 1e9},
            {"gigabytes_per_second", bytes / 1e9 / seconds[0]},
            {"file_a_rank_gigabytes_per_second", bytes / 1e9 / seconds[1]},
            {"one_stream_gigabytes_per_second", bytes / 1e9 / seconds[2]},
            {"resume_gigabytes_per_second", bytes / 1e9 / seconds[3]},
            {"extra_memory", ranks.max(extra / (Distribution::arrays * own_bytes))},
            {"speedup", std::min(seconds[1], seconds[2]) / seconds[0]}};
}

/// The case has the planes of one rank, and each rank gets as many of the one period.
Figures time_mesh(const config::CaseSource& source, const comm::Communicator& ranks) {
    config::Case settings(source, schema_with_bench_keys);
    std::unique_ptr<Geometry> geometry;
    const double surfaces = seconds_of(ranks, [&] { geometry = Geometry::read(settings); });
    geometry->planes *= ranks.size();
    const Decomposition split(ranks, {geometry->planes, 2, 1, 1}, {ranks.size(), 1, 1, 1});
    const run::ScratchFolder folder(ranks);
    std::optional<Mesh> mesh;
    const double build = seconds_of(ranks, [&] { mesh.emplace(*geometry, split); });
    const double write = seconds_of(ranks, [&] {
        io::CheckpointWriter file(folder / "mesh", ranks, run::checkpoint_layout(settings.table("checkpoint")));
        mesh->save(file);
        file.commit();
    });
    const double read = seconds_of(ranks, [&] {
        const io::CheckpointReader file(folder / "mesh", ranks);
        mesh.emplace(*geometry, split, &file);
    });
    return {{"planes", geometry->planes}, {"points", mesh->active_points()}, {"geometry_seconds", surfaces},
            {"build_seconds", build},     {"write_seconds", write},          {"read_seconds", read}};
}

class Benchmarks : public run::Comparison {
public:
    Figures measure(const config::CaseSource& given, const comm::Communicator& ranks) const override {
        config::Case settings(given, schema_with_bench_keys);
        const auto bench = settings.table("bench");
        const auto source = exec::on_gpu ? given : run::with_overrides(given, bench.texts("on_cpu"));
        if (bench.text("kind") == "steps") return compare_steps(source, ranks, bench.flag("plain"));
        if (bench.text("kind") == "equal_error") return compare_at_equal_error(source, bench, ranks);
        return bench.text("kind") == "mesh" ? time_mesh(source, ranks) : compare_checkpoints(source, ranks);
    }
};

const run::Comparisons::Entry<Benchmarks> entry{"gk"};

}  // namespace
}  // namespace flumen::gk
