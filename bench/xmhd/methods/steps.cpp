// The solver's method takes all the steps. The other takes a few from the same states, evenly through the run, with
// the same scheme and tolerance. It is factored before each of those, untimed, so its figure is its best.
#include "steps.hpp"

#include <algorithm>

#include "baselines.hpp"
#include "exec/host.hpp"
#include "exec/timers.hpp"
#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/equilibrium/equilibrium.hpp"
#include "solvers/xmhd/equilibrium/perturbation.hpp"
#include "solvers/xmhd/solve/options.hpp"
#include "solvers/xmhd/solve/split_stepper.hpp"

namespace flumen::xmhd {
namespace {

struct Moment {
    int step;
    Vector values;
    Vector change;
    std::vector<double> next;  // the change of the step that follows
};

class Method {
public:
    Method(const Space& space, const Physics& physics, const Options& options, const Preconditioners& kinds,
           Integrator* integrator, const HostVector& background, const HostVector& first)
        : dynamics(space, physics.model, physics.constraints, kinds), dt_(options.dt) {
        dynamics.assembler().integrate_by(integrator);
        Vector steady = to_device(background.values);
        Vector values = to_device(first.values);
        for (Vector* state : {&steady, &values}) dynamics.complete(*state);
        dynamics.freeze(steady);
        stepper = make_stepper(dynamics, options.scheme, std::move(values));
    }

    /// Returns its seconds.
    double step(int number) {
        exec::synchronize();
        const double began = exec::wall_clock();
        stepper->advance(number * dt_, dt_);
        exec::synchronize();
        return dynamics.assembler().space().ranks().max(exec::wall_clock() - began);
    }

    void go_to(const Moment& moment) {
        copy(moment.values, stepper->values);
        copy(moment.change, stepper->change);
        stepper->last_dt = dt_;
    }

    double total(int (ImplicitSystem::*count)() const) const {
        double sum = 0;
        for (const ImplicitSystem* system : stepper->systems()) sum += (system->*count)();
        return sum;
    }

    double most_iterations() const {
        int most = 0;
        for (const ImplicitSystem* system : stepper->systems()) most = std::max(most, system->most_iterations());
        return most;
    }

    Nonlinear dynamics;
    std::unique_ptr<Stepper> stepper;

private:
    double dt_;
};

double relative_difference(const std::vector<double>& a, const std::vector<double>& b,
                           const comm::Communicator& ranks) {
    double difference = 0;
    double size = 0;
    for (std::size_t n = 0; n < a.size(); ++n) {
        difference = std::max(difference, std::abs(a[n] - b[n]));
        size = std::max(size, std::abs(a[n]));
    }
    return ranks.max(difference) / ranks.max(size);
}

}  // namespace

run::Comparison::Figures compare_steps(config::Case& settings, const comm::Communicator& ranks) {
    const Options options(settings);
    const MeshRecipe recipe(settings.table("mesh"), nullptr);
    Physics physics(settings, recipe, {}, true);
    const Coils coils(settings, recipe, {}, true);
    const Equilibrium equilibrium(settings.table("equilibrium"), nullptr, recipe, coils, physics);
    const Space plane(recipe.build(&ranks), Toroidal::uniform(recipe.is_torus(), recipe.period()), ranks);
    const Space space(plane.mesh(), Toroidal::of_wedges(recipe.is_torus(), recipe.period(), recipe.planes()), ranks);
    Projector project(plane);
    Results unused;
    const HostVector background = laid_on(equilibrium.build(project, unused), space);
    HostVector first = background;
    Perturbation(settings.table("initial"), physics).add_to(first, project, space);
    const int steps = static_cast<int>(settings.table("time").integer("steps"));
    const int samples = static_cast<int>(settings.table("bench").integer("samples"));
    if (steps < 2 * samples) settings.table("time").refuse("steps", "must be at least twice bench.samples");

    run::Comparison::Figures figures{
        {"speedup", 0}, {"vertices", space.mesh().vertex_count()}, {"planes", recipe.planes()}};
    std::vector<Moment> moments;
    double seconds = 0;
    {
        Method own(space, physics, options, options.preconditioners, nullptr, background, first);
        figures.emplace_back("first_step_seconds", own.step(0));  // it orders the unknowns
        exec::take_phase_seconds();
        const double iterations = own.total(&ImplicitSystem::iterations);
        std::vector<double> kinetic;
        for (int step = 1; step <= steps; ++step) {
            const bool is_sample = step == (2 * std::ssize(moments) + 1) * steps / (2 * samples);
            if (is_sample)
                moments.push_back(
                    {step, to_device(own.stepper->values.download()), to_device(own.stepper->change.download()), {}});
            seconds += own.step(step);
            if (is_sample) moments.back().next = own.stepper->change.download();
            const auto& measures = mhd_form().integrals;
            kinetic.push_back(own.dynamics.assembler().integrals(
                {own.stepper->values
                     .data()})[std::ranges::find(measures, "kinetic_energy", &Measure::name) - measures.begin()]);
        }
        figures.insert(figures.end(),
                       {{"milliseconds_per_step", 1e3 * seconds / steps},
                        {"most_iterations", own.most_iterations()},
                        {"iterations_per_step", (own.total(&ImplicitSystem::iterations) - iterations) / steps},
                        {"factorisations", own.total(&ImplicitSystem::factorisations)},
                        {"step_of_peak_kinetic_energy", 1 + (std::ranges::max_element(kinetic) - kinetic.begin())},
                        {"last_over_peak_kinetic_energy", kinetic.back() / std::ranges::max(kinetic)},
                        {"peak_gigabytes", 1e-9 * static_cast<double>(exec::peak_memory())}});
        for (const auto& [phase, spent] : exec::take_phase_seconds())
            figures.emplace_back("share_of_step_" + phase, spent / seconds);
    }

    Baseline separated(Baseline::separated);
    Method other(space, physics, options, {ToroidalFactors::Kind::planes}, &separated, background, first);
    double other_seconds = 0;
    double iterations = 0;
    double difference = 0;
    std::map<std::string, double> phases;
    for (const Moment& moment : moments) {
        other.go_to(moment);
        other.step(moment.step);
        for (ImplicitSystem* system : other.stepper->systems()) system->factor();
        other.go_to(moment);
        exec::take_phase_seconds();
        iterations -= other.total(&ImplicitSystem::iterations);
        other_seconds += other.step(moment.step);
        iterations += other.total(&ImplicitSystem::iterations);
        for (const auto& [phase, spent] : exec::take_phase_seconds()) phases[phase] += spent;
        difference = std::max(difference, relative_difference(moment.next, other.stepper->change.download(), ranks));
    }
    figures[0].second = other_seconds / samples / (seconds / steps);
    figures.insert(figures.end(), {{"baseline_milliseconds_per_step", 1e3 * other_seconds / samples},
                                   {"baseline_iterations_per_step", iterations / samples},
                                   {"baseline_share_of_assembly", phases["assembly"] / other_seconds},
                                   {"difference_of_a_step", difference}});
    return figures;
}

}  // namespace flumen::xmhd
