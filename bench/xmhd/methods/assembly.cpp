// Times assembly, from the state vector to the global matrix, against the baselines; and then whole steps.
#include <algorithm>
#include <random>

#include "baselines.hpp"
#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "run/comparison.hpp"
#include "run/keys.hpp"
#include "run/simulation.hpp"
#include "solvers/xmhd/physics/physics.hpp"
#include "solvers/xmhd/solve/options.hpp"
#include "steps.hpp"

namespace flumen::xmhd {
namespace {

using Figures = run::Comparison::Figures;

config::Schema schema_with_bench_keys(const std::string& solver) {
    using config::Type;
    auto schema = run::schema_of(solver);
    for (const char* name : {"cpu_cells", "gpu_cells", "step_cells"})
        schema.add({{.path = std::string("bench.") + name,
                     .type = Type::integer,
                     .help = "mesh.cells on a CPU, on a GPU, or for whole steps.",
                     .shape = config::Shape::list}});
    for (const char* name : {"cpu_planes", "gpu_planes", "samples"})
        schema.add({{.path = std::string("bench.") + name,
                     .type = Type::integer,
                     .help = "For whole 3D steps: mesh.planes, or the steps that the other method takes.",
                     .range = {1, 512}}});
    schema.add({{.path = "bench.planes", .type = Type::integer, .help = "Makes it 3D.", .range = {2, 1024}},
                {.path = "bench.seconds", .help = "For each method.", .fallback = "1", .range = config::positive}});
    return schema;
}

void take_cells(config::Case& settings, const std::string& key) {
    const auto cells = settings.table("bench").numbers(key);
    settings.table("mesh").set_default("cells", fmt::format("[{}, {}]", cells.front(), cells.back()));
}

/// Every field varies, and the density, the pressures and F are near 1.
Vector random_state(std::size_t size, int node_dofs) {
    const Mask positive = mhd_form().mask_of({"n", "p", "pe", "F"});
    std::mt19937_64 bits(1);
    std::vector<double> values(size);
    for (std::size_t n = 0; n < size; ++n) {
        const auto unknown = static_cast<int>(n / node_dofs % mhd_form().unknowns.size());
        values[n] =
            std::uniform_real_distribution(-0.01, 0.01)(bits) + (n % node_dofs == 0 && has_bit(positive, unknown));
    }
    return to_device(values);
}

void compare_assembly(config::Case& settings, const comm::Communicator& ranks, Figures& figures) {
    const auto bench = settings.table("bench");
    take_cells(settings, exec::on_gpu ? "gpu_cells" : "cpu_cells");
    const MeshRecipe recipe(settings.table("mesh"), nullptr);
    const Options options(settings);
    const auto toroidal =
        bench.has("planes") ? Toroidal::of_wedges(recipe.is_torus(), recipe.period(), bench.integer("planes"))
        : options.harmonic  ? Toroidal::of_harmonic(recipe.is_torus(), recipe.period(), *options.harmonic)
                            : Toroidal::uniform(recipe.is_torus(), recipe.period());
    const Space space(recipe.build(&ranks), toroidal, ranks);
    Assembler assembler(space, Physics(settings, recipe, bench.has("planes") ? 1 : options.harmonic, true).model);
    const int sets = options.harmonic ? 1 : toroidal.depth;
    const Vector values = random_state(assembler.vector_size() / toroidal.depth * sets, sets * vertex_dofs);
    const Vector rates = random_state(assembler.vector_size(), space.node_dofs());
    const State state{values.data(), options.harmonic ? nullptr : rates.data()};
    const int elements = space.volume().elements.count();
    Vector matrix;
    matrix.assign_bytes(space.columns().size() * assembler.volume_terms().view().pair_size, 0);

    // The fastest of several passes over the mesh. A slow method stops early, and so does more than its share of the
    // first writes, which are the cheapest.
    const auto microseconds_each = [&](Integrator&& method) {
        std::vector<double> passes;
        const double allowed = bench.number("seconds");
        for (double spent = 0; passes.size() < 2 || (spent < allowed && passes.size() < 12);) {
            exec::synchronize();
            const double began = exec::wall_clock();
            const bool is_quick = !passes.empty() && passes[0] * 1e-6 * elements < allowed;
            int done = 0;
            assembler.jacobian(state, {0.5, 10}, matrix, method, [&](int so_far) {
                done = so_far;
                if (!is_quick) exec::synchronize();
                return is_quick || exec::wall_clock() - began < (passes.empty() ? allowed / 5 : allowed);
            });
            exec::synchronize();
            spent += exec::wall_clock() - began;
            passes.push_back(1e6 * (exec::wall_clock() - began) / std::max(done, 1));
        }
        return ranks.max(*std::min_element(passes.begin() + 1, passes.end()));  // the first warms up
    };
    const double fast = microseconds_each(Factorised());
    const std::array slow{microseconds_each(Baseline(Baseline::by_column)),
                          microseconds_each(Baseline(Baseline::by_entry)),
                          microseconds_each(Baseline(Baseline::separated))};

    const int terms = assembler.volume_terms().view().term_count;
    const double dofs = triangle_dofs * toroidal.sides * toroidal.sides;
    const double term_products = dofs * (dofs + 1) * patch_points * (toroidal.sides == 2 ? toroidal.slices : 1);
    figures = {{"speedup", std::ranges::min(slow) / fast},
               {"microseconds_per_element", fast},
               {"j_microseconds", slow[0]},
               {"ij_microseconds", slow[1]},
               {"separated_microseconds", slow[2]},
               {"gflops", 2e-3 * assembler.volume_terms().multiply_adds() / fast},
               {"best_baseline_gflops", 2e-3 * terms * term_products / std::ranges::min(slow)},
               {"terms", terms},
               {"blocks", assembler.blocks().size()},
               {"vertices", space.mesh().vertex_count()},
               {"planes", toroidal.planes},
               {"elements", space.mesh().triangle_count() * toroidal.planes}};
}

void time_steps(config::Case& settings, const comm::Communicator& ranks, Figures& figures) {
    take_cells(settings, "step_cells");
    run::Simulation simulation(settings);
    simulation.start(ranks);
    simulation.step();  // it orders the unknowns
    exec::take_phase_seconds();
    const double before = simulation.stepping_seconds();
    while (!simulation.has_ended()) simulation.step();
    const double seconds = ranks.max(simulation.stepping_seconds() - before);
    figures.emplace_back("step_vertices", simulation.solver().results().at("vertices"));
    figures.emplace_back("milliseconds_per_step", 1e3 * seconds / static_cast<double>(simulation.clock().step - 1));
    for (const auto& [phase, spent] : exec::take_phase_seconds())
        figures.emplace_back("share_of_step_" + phase, spent / seconds);
}

class Assembly : public run::Comparison {
public:
    Figures measure(const config::CaseSource& source, const comm::Communicator& ranks) const override {
        Figures figures;
        config::Case for_assembly(source, schema_with_bench_keys);
        if (const auto bench = for_assembly.table("bench"); bench.has("samples")) {
            take_cells(for_assembly, exec::on_gpu ? "gpu_cells" : "cpu_cells");
            for_assembly.table("mesh").set_default(
                "planes", std::to_string(bench.integer(exec::on_gpu ? "gpu_planes" : "cpu_planes")));
            return compare_steps(for_assembly, ranks);
        }
        compare_assembly(for_assembly, ranks, figures);
        config::Case for_steps(source, schema_with_bench_keys);
        if (!for_steps.table("bench").has("planes") && for_steps.table("time").integer("steps") > 1)
            time_steps(for_steps, ranks, figures);
        return figures;
    }
};

const run::Comparisons::Entry<Assembly> entry{"xmhd"};

}  // namespace
}  // namespace flumen::xmhd
