#include "solvers/amr/diffusion/diffusion.hpp"

#include <algorithm>
#include <cmath>

#include "exec/timers.hpp"
#include "solvers/amr/hydro/measures.hpp"

namespace flumen::amr {
namespace {

/// Of the stability limits, for coefficients that change during a step.
constexpr double safety = 0.9;
/// Beyond this many stages of RKL2, solves by multigrid cost less: for the temperature, and for a vector.
constexpr int most_stages = 127;
constexpr int most_vector_stages = 255;
/// A step that loses positivity is halved, at most this often.
constexpr int most_halvings = 12;

/// The explicit steps that so many stages of RKL2 cover.
double reach_of(int stages) { return (stages * stages + stages - 2) / 4.0; }

}  // namespace

/// Y_j = Y_0 + m (Y_j-1 - Y_0) + n (Y_j-2 - Y_0) + Δt (c L(Y_j-1) + d L(Y_0)), for j from 1
struct Diffusion::Stages {
    std::vector<Vec<double, 4>> weights;  // m, n, c, d

    int count() const { return static_cast<int>(weights.size()); }

    static Stages heun() { return {{{0, 0, 1, 0}, {0.5, 0, 0.5, 0}}}; }

    /// Runge-Kutta-Legendre of second order (Meyer, Balsara and Aslam 2014), with an odd number of stages.
    static Stages rkl2(double explicit_steps) {
        int count = 3;
        while (reach_of(count) < explicit_steps) count += 2;
        const double w = 1 / reach_of(count);
        const auto b = [](double j) { return j < 2 ? 1.0 / 3 : (j * j + j - 2) / (2 * j * (j + 1)); };
        Stages stages{{{0, 0, w / 3, 0}}};
        for (int j = 2; j <= count; ++j) {
            const double m = (2 * j - 1) * b(j) / (j * b(j - 1));
            const double n = j == 2 ? 0 : -(j - 1) * b(j) / (j * b(j - 2));
            stages.weights.push_back({m, n, m * w, -m * w * (1 - b(j - 1))});
        }
        return stages;
    }

    /// The share of the step at which each Y_j stands.
    std::vector<double> times() const {
        std::vector<double> times{0};
        for (const auto& w : weights)
            times.push_back(w[0] * times.back() + (times.size() > 1 ? w[1] * times[times.size() - 2] : 0) + w[2] +
                            w[3]);
        return times;
    }

    /// With which each L(Y_j) enters the result.
    std::vector<double> shares() const {
        std::vector<double> of_stage(weights.size() + 1);
        std::vector<double> of_rate(weights.size());
        of_stage.back() = 1;
        for (int j = count(); j >= 1; --j) {
            const auto& w = weights[j - 1];
            of_stage[j - 1] += w[0] * of_stage[j];
            if (j >= 2) of_stage[j - 2] += w[1] * of_stage[j];
            of_rate[j - 1] += w[2] * of_stage[j];
            of_rate[0] += w[3] * of_stage[j];
        }
        return of_rate;
    }
};

std::vector<config::Key> Diffusion::keys() {
    auto keys = Transport::keys();
    keys.push_back({.path = "diffusion.method",
                    .type = config::Type::choice,
                    .help = "Only explicit shortens the step. auto takes the cheapest that is stable, for each term.",
                    .fallback = "\"auto\"",
                    .choices = {"auto", "explicit", "rkl2", "implicit"}});
    return keys;
}

Diffusion::Diffusion(config::Case& settings, const GasModel& model, const GasHalos& halos)
    : model_(model),
      transport_(settings, model, halos),
      diffusing_(transport_, model),
      rates_(model),
      implicit_(transport_, model),
      implicit_vectors_(transport_, model, diffusing_, rates_),
      even_stages_(model.conserved_fields()) {
    if (!exists()) return;
    const auto table = settings.table("diffusion");
    const auto method = table.text("method");
    if (method == "explicit") method_ = Method::explicit_steps;
    if (method == "rkl2") method_ = Method::rkl2;
    if (method == "implicit") method_ = Method::implicit;
    if (method_ == Method::implicit && model.is_shell)
        table.refuse("method", "cannot be implicit in a spherical shell");
}

int Diffusion::storage() const {
    if (!exists()) return 0;
    const int changed = rates_.changed_fields(transport_.processes()).second;
    const auto& [conducts, is_viscous, is_resistive] = transport_.processes().items;
    const int solves =
        (conducts ? ImplicitConduction::storage : 0) + (is_viscous || is_resistive ? ImplicitVectors::storage : 0);
    return diffusing_.view().fields.count +
           (method_ == Method::implicit ? solves : changed + (limits_step() ? 0 : changed + even_stages_.count()));
}

std::map<std::string, double> Diffusion::results() const {
    if (!exists()) return {};
    return {{"diffusion_stiffness", most_stiffness_},
            {"diffusion_stages", most_stages_},
            {"multigrid_cycles", std::max(implicit_.most_cycles(), implicit_vectors_.most_cycles())}};
}

/// Each process diffuses its own quantity, so the stiffest sets the limit.
double Diffusion::stiffness_of(const Mesh& mesh, const GasView& gas, const Processes& processes) {
    double stiffness = 0;
    for (int which = 0; which < process::count; ++which)
        if (processes[which]) stiffness = std::max(stiffness, diffusing_.stiffness(mesh, gas, which));
    return stiffness;
}

double Diffusion::explicit_step(Mesh& mesh, const exec::FieldSet& state, double time) {
    const exec::Phase phase("diffusion");
    diffusing_.load(mesh, model_.view(state), time);
    // Short of `safety`, so that the step still fits after the gas has moved.
    return 0.95 * safety / stiffness_of(mesh, model_.view(state), transport_.processes());
}

double Diffusion::advance(Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt, Ledger& ledger) {
    const exec::Phase phase("diffusion");
    mesh.fit(states[1]);
    const GasView gas = model_.view(states[0]);
    diffusing_.load(mesh, gas, time);
    Vec<double, process::count> stiffness{};
    Vec<double, process::count> explicit_steps{};
    for (int which = 0; which < process::count; ++which) {
        stiffness[which] = diffusing_.stiffness(mesh, gas, which);
        explicit_steps[which] = dt * stiffness[which];
        most_stiffness_ = std::max(most_stiffness_, explicit_steps[which]);
    }
    const Processes implicit = choose_implicit(explicit_steps);
    Processes others{};
    double of_others = 0;
    for (int which = 0; which < process::count; ++which) {
        others[which] = transport_.processes()[which] && !implicit[which];
        if (others[which]) of_others = std::max(of_others, stiffness[which]);
    }
    if (std::ranges::count(others.items, true) > 0) {
        const double rate = step_explicitly(mesh, states, others, of_others, time, dt, ledger);
        if (std::ranges::count(implicit.items, true) == 0) return rate;
    }
    for (const int which : {process::viscosity, process::resistivity})
        if (implicit[which]) implicit_vectors_.advance(mesh, states, which, stiffness[which], time, dt);
    if (implicit[process::conduction]) return implicit_.advance(mesh, model_.view(states[0]), time, dt, ledger);
    return largest_rate(mesh, model_.view(states[0]), false);
}

Processes Diffusion::choose_implicit(const Vec<double, process::count>& explicit_steps) const {
    if (method_ == Method::implicit) return transport_.processes();
    Processes implicit{};
    if (method_ != Method::automatic || model_.is_shell) return implicit;
    double needed_anyway = 0;
    for (const int which : {process::viscosity, process::resistivity}) {
        implicit[which] = explicit_steps[which] > safety * reach_of(most_vector_stages);
        if (!implicit[which]) needed_anyway = std::max(needed_anyway, explicit_steps[which]);
    }
    implicit[process::conduction] =
        explicit_steps[process::conduction] > std::max(safety * reach_of(most_stages), 2 * needed_anyway);
    return implicit;
}

/// The gas must be loaded.
double Diffusion::step_explicitly(Mesh& mesh, std::span<exec::FieldSet> states, const Processes& processes,
                                  double stiffness, double time, double dt, Ledger& ledger) {
    const double reach = method_ == Method::explicit_steps ? 1 : reach_of(4 * most_stages);
    int halvings = 0;
    for (double left = dt;;) {
        const double pieces = std::ldexp(std::max(1.0, std::ceil(left * stiffness / (safety * reach))), halvings);
        if (pieces > 1e6)
            throw RunError(
                "diffusion is too stiff for explicit stages: the step is {:.3g} times their limit. Set time.max_dt",
                dt * stiffness);
        const double piece = left / pieces;
        const double explicit_steps = piece * stiffness / safety;
        const bool is_short = explicit_steps <= 1 || method_ == Method::explicit_steps;
        const Stages stages = is_short && method_ != Method::rkl2 ? Stages::heun() : Stages::rkl2(explicit_steps);
        const double rate = try_stages(mesh, states, processes, stages, time + (dt - left), piece, ledger);
        if (rate < exec::infinity) {
            if (pieces == 1) return rate;
            left -= piece;
            halvings = std::max(0, halvings - 1);
        } else if (++halvings > most_halvings) {
            throw RunError(
                "diffusion leaves a pressure that is NaN or not positive, even in steps of {:.3g}; check its "
                "coefficients and the heat that the walls take",
                piece);
        }
        diffusing_.load(mesh, model_.view(states[0]), time + (dt - left));
        stiffness = stiffness_of(mesh, model_.view(states[0]), processes);
    }
}

/// Leaves `states[0]` as it was if the rate that it returns is infinite.
double Diffusion::try_stages(Mesh& mesh, std::span<exec::FieldSet> states, const Processes& processes,
                             const Stages& stages, double time, double dt, Ledger& ledger) {
    const auto [first_field, changed] = rates_.changed_fields(processes);
    const bool is_heun = stages.count() == 2;  // which needs neither an older stage nor the first rate
    for (exec::FieldSet* set : {&rate_, &first_rate_}) {
        if (set->count() != changed)
            *set = exec::FieldSet(std::vector<exec::FieldInfo>(static_cast<std::size_t>(changed)));
        if (set == &rate_ || !is_heun) mesh.fit(*set);
    }
    if (!is_heun) mesh.fit(even_stages_);
    const auto stage = [&](int j) { return model_.view(is_heun || j % 2 == 1 ? states[1] : even_stages_); };
    const bool books_walls = processes[process::conduction] && (transport_.has_wall(DiffusionWall::Heat::temperature) ||
                                                                transport_.has_wall(DiffusionWall::Heat::flux));
    const comm::ExactSumView wall_heat = books_walls ? wall_heat_.start(1) : comm::ExactSumView{};
    const auto times = stages.times();
    const auto shares = stages.shares();
    most_stages_ = std::max<double>(most_stages_, stages.count());

    const GasView start = model_.view(states[0]);
    double signal_rate = 0;
    for (int j = 1; j <= stages.count(); ++j) {
        const exec::FieldView rate = (j == 1 && !is_heun ? first_rate_ : rate_).view();
        rates_.find(mesh, {diffusing_.view(), processes, rate, first_field});
        if (books_walls) add_wall_heat(mesh, diffusing_.view(), dt * shares[j - 1], wall_heat);
        const auto& w = stages.weights[j - 1];
        const Combination how{
            stage(j - 1).fields,   rate, first_rate_.view(), first_field, {w[0], w[1], dt * w[2], dt * w[3]},
            j <= (is_heun ? 1 : 2)};
        if (j < stages.count())
            diffusing_.combine_and_load(mesh, start, stage(j), how, time + dt * times[j]);
        else
            signal_rate = diffusing_.combine_and_judge(mesh, start, stage(j), how);
    }
    if (signal_rate == exec::infinity) return signal_rate;
    std::swap(states[0], states[1]);
    if (books_walls) ledger.energy_added += wall_heat_.finish(mesh.ranks())[0];
    return signal_rate;
}

}  // namespace flumen::amr
