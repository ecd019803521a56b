// The length of the plasma's steps, and what is done when one fails.
#include <algorithm>

#include "exec/algorithms.hpp"
#include "exec/timers.hpp"
#include "solvers/edge/plasma/plasma.hpp"

namespace flumen::edge {
namespace {

constexpr double growth = 1.15;
constexpr int most_retries = 12;
constexpr int most_short_steps = 1000;

}  // namespace

void Plasma::advance(double time, double dt) {
    balance_.clear();
    int failures = 0;
    for (double left = dt, step = dt; left > 0;) {
        step = left / std::max(1.0, std::ceil(left / step - 1e-9));
        try {
            try_step(time + (dt - left), step);
            left = step < left * (1 - 1e-9) ? left - step : 0;
            step = next_step_;
            if (step < 1e-6 * dt)
                throw RunError("the time step has collapsed to {:.3g} s {}", step, describe_time_step());
        } catch (const StepFailure& failure) {
            if (++failures > most_retries) throw RunError("{}, even with a step of {:.3g} s", failure.what(), step);
            ++retries_;
            steps_.clear();
            step /= 2;
        }
    }
}

void Plasma::try_step(double time, double dt) {
    stage_.time = time + dt;
    find_next(dt, Terms::all);
    const exec::Phase phase("explicit");
    mixture_ ? mixture_->finish(present(), changes_.data()) : finish(stage_, present(), changes_.data());
    const double change = grid_.ranks().max(exec::largest(changes_)) / model_.largest_change;
    if (change > 5)
        throw StepFailure("the plasma {} {}", std::isinf(change) ? "turns negative or NaN" : "changes too fast",
                          describe_largest(changes_, stage_.next));
    grid_.layout().exchange(stage_.next.view);
    std::ranges::rotate(states_, states_.end() - 1);
    steps_.push_front(dt);
    ++steps_taken_;
    steps_.resize(std::min<std::size_t>(steps_.size(), model_.order - 1));
    const double stable = model_.cfl / largest_rate();
    change_sets_step_ = dt / change < stable;
    next_step_ = std::min({growth * dt, dt / change, stable});
    watch_for_collapse(dt, std::min(dt / change, stable));
}

// A transient shortens the step for a while. One that stays short has a few cells that have run away.
void Plasma::watch_for_collapse(double dt, double allowed) {
    longest_step_ = std::max(longest_step_, dt);
    short_steps_ = std::max(short_steps_ + (allowed < model_.collapse * longest_step_ ? 1 : -1), 0);
    if (short_steps_ >= most_short_steps)
        throw RunError(
            "the time step has collapsed from {:.3g} s to {:.3g} s {}. Try larger transport coefficients there or, if "
            "this is meant, a smaller time.collapse",
            longest_step_, allowed, describe_time_step());
}

double Plasma::largest_rate() {
    find_rates(stage_, rates_.data());
    return grid_.ranks().max(exec::largest(rates_));
}

std::string Plasma::describe_time_step() const {
    return fmt::format("({} {})", change_sets_step_ ? "the plasma changes fastest" : "signals are fastest",
                       describe_largest(change_sets_step_ ? changes_ : rates_, stage_.next));
}

std::string Plasma::describe_largest(const exec::Array<double>& values, Fields state) const {
    const auto own = values.download();
    const auto found = std::ranges::max_element(own);
    const auto all = grid_.ranks().all_gather(own.empty() ? -1 : *found);
    const int owner = static_cast<int>(std::ranges::max_element(all) - all.begin());
    std::string text;
    if (owner == grid_.ranks().rank()) {
        const int place = static_cast<int>(found - own.begin());
        const Mesh& mesh = grid_.mesh();
        const Cell& cell = grid_.cell(place / mesh.planes);
        const auto value = [&](int which) {
            double number = 0;
            exec::download(&number, &state[which](place), sizeof number);
            return number;
        };
        text = fmt::format(
            "at ({:.4g}, {:.4g}, {:.4g}), psi = {:.4g}: n = {:.3g}, u = {:.3g}, Te = {:.3g}, Ti = {:.3g}",
            cell.centre.r, cell.centre.z, mesh.third_coordinate(place % mesh.planes), cell.level, value(field::density),
            value(field::velocity), value(field::electron_temperature), value(field::ion_temperature));
    }
    return grid_.ranks().broadcast(text, owner);
}

}  // namespace flumen::edge
