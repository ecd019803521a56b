#include "solvers/gk/plasma.hpp"

#include "exec/timers.hpp"
#include "solvers/gk/blocks.hpp"
#include "solvers/gk/kinetics/books.hpp"
#include "solvers/gk/kinetics/chebyshev.hpp"
#include "solvers/gk/kinetics/collisions.hpp"
#include "solvers/gk/kinetics/initial.hpp"

namespace flumen::gk {
namespace {

constexpr double rk4_reach = 2.78;             // along both axes of the complex plane, to 2%
constexpr double most_split_collisions = 0.5;  // in a step; with more, the splitting would change the resistivity
constexpr double most_reactions = 0.05;        // in a step; the atoms' decay length then errs by 1%

int other_array(int current, int n) { return (current + 1 + n % (Distribution::arrays - 1)) % Distribution::arrays; }

}  // namespace

Plasma::Plasma(const Model& model, const Mesh& mesh)
    : model_(model),
      mesh_(mesh),
      fields_(model, mesh),
      f_(model, mesh),
      sources_(model, mesh),
      limits_(model, mesh),
      exchange_(mesh.split().same_planes()),
      books_(book::entry(f_.phase().all_species, book::source, book::particles)) {
    const std::ptrdiff_t size = mesh.view().size();
    moments_.assign_bytes(size * f_.phase().all_species * f_.moment_count(), 0);
    frictions_.assign_bytes(size * f_.phase().all_species * friction::count, 0);
    current_rate_.assign_bytes(size, 0);
    stage_ = {.mesh = mesh.view(),
              .phase = f_.phase(),
              .model = model.coefficients,
              .moments = {moments_.data(), size, f_.moment_count()},
              .frictions = {frictions_.data(), size, friction::count},
              .fields = fields_.values(),
              .slopes = fields_.slopes(),
              .wave_rates = limits_.wave_rates(),
              .current_rate = current_rate_.data(),
              .books = {}};

    if (model.has_landau_form()) landau_.emplace(mesh);
    if (model.gas) neutrals_.emplace(*model.gas, mesh);

    const Background background(model, mesh);
    for (const Stage& block : blocks_of(stage_, mesh)) background.fill(block, f());
    find_moments(&MeshView::all);
    background.scale(stage_, f());
    find_moments();
    background.require_neutrality(stage_);
    fields_.freeze_background(stage_);
    limits_.find_wave_rates(stage_, fields_.boltzmann_response());
    if (model.steady_background) hold_background();
    f_.copy_to_others(current_);
    background.perturb(stage_, f());
}

void Plasma::hold_background() {
    Stage undriven = stage_;  // no field has slopes yet
    undriven.model.applied_field = 0;
    const int rate = other_array(current_, 0);  // still all zeros, so that only active points get a source
    f_.share(stage_, current_);
    f_.wait_for_halos();
    f_.find_rate(undriven, current_, rate, {});
    clear_moments();
    f_.find_moments(stage_, rate);
    exchange_.sum_each(moments_.data(), moments_.count());
    steady_.emplace(stage_, f_.array(rate));
}

void Plasma::start(double time, const std::function<void(Plasma&)>& replace) {
    if (replace) replace(*this);
    f_.share(stage_, current_);
    f_.wait_for_halos();
    find_moments();
    try {
        limits_.find(stage_, fields_.boltzmann_response());
    } catch (const RunError& error) {
        throw InputError("{}: at the start, {}", model_.species.front().keys.place("name"), error.what());
    }
    fields_.solve(stage_, Fields::no_slot);
    if (stage_.model.solves_a) {
        find_rate(current_, other_array(current_, 0), time, {true, model_.has_diffusive_collisions()}, 0);
        fields_.forget_changes();
    }
    find_time_step();
}

void Plasma::resume(const io::CheckpointReader& checkpoint) {
    f_.read(checkpoint, current_);
    f_.copy_to_others(current_);
    f_.share(stage_, current_);
    f_.wait_for_halos();
    std::vector<double> frictions(frictions_.size());
    checkpoint.read("frictions", mesh_.box(frictions.size() / stage_.mesh.size(), false), frictions.data());
    frictions_.upload(frictions);
    for (int s = 0; s < stage_.phase.all_species; ++s)  // so that the moments are weighted as they were
        exec::copy(stage_.frictions(s, friction::coldness), stage_.frictions(s, friction::last_coldness),
                   stage_.mesh.size() * sizeof(double));
    find_moments();
    fields_.resume(checkpoint);
    if (neutrals_) neutrals_->resume(checkpoint);
    checkpoint.read("books", io::Box::rows(1, 0, 1, books_.size()), books_.data());
    find_time_step();
}

void Plasma::save(io::CheckpointWriter& checkpoint) {
    f_.save(checkpoint, current_);
    fields_.save(checkpoint);
    if (neutrals_) neutrals_->save(checkpoint);
    checkpoint.write("frictions", "by species: rate, drift, diffusion, 1/T now and a stage ago",
                     mesh_.box(frictions_.size() / stage_.mesh.size(), true), frictions_.download().data());
    checkpoint.write("books", "by species, term and content",
                     io::Box::rows(1, 0, mesh_.split().ranks().is_root() ? 1 : 0, books_.size()), books_.data());
}

void Plasma::clear_moments() {
    if (mesh_.split().same_planes().size() > 1) moments_.assign_bytes(moments_.size(), 0);
}

void Plasma::join_moments() {
    const exec::Phase phase("moments");
    exchange_.sum_each(moments_.data(), moments_.count());
    if (model_.coefficients.collisions != Collisions::none)
        for (const Stage& block : blocks_of(stage_, mesh_)) find_frictions(block);
}

void Plasma::find_moments(PointList MeshView::* points) {
    clear_moments();
    f_.find_moments(stage_, current_, points);
    join_moments();
}

void Plasma::find_rate(int from, int to, double time, Parts parts, int slot, bool keeps_books) {
    Stage stage = stage_;
    if (keeps_books) stage.books = book_rates_.start(static_cast<int>(books_.size()));
    current_rate_.assign_bytes(current_rate_.size(), 0);
    sweeps_->find_rate(stage, from, to, {parts.motion, parts.diffusive_collisions && !landau_});
    if (landau_ && parts.diffusive_collisions) {
        const exec::Phase phase("collisions");
        for (const Stage& block : blocks_of(stage, mesh_)) landau_->add(block, f_.array(from), f_.array(to));
    }
    if (parts.motion) {
        const exec::Phase phase("sources");
        if (neutrals_) neutrals_->react(stage);
        for (const Stage& block : blocks_of(stage, mesh_)) {
            if (stage.model.collisions == Collisions::bgk) add_bgk(block, f_.array(from), f_.array(to));
            sources_.add(block, time, f_.array(from), f_.array(to));
            if (neutrals_) neutrals_->add(block, f_.array(from), f_.array(to));
            if (keeps_books) book_boundary_and_work(block, f_.neighbourhood(from).planes);
        }
        if (steady_) steady_->add(stage, f_.array(to));
    }
    if (!stage.model.solves_a) return;
    exchange_.sum_each(current_rate_.data(), current_rate_.count());
    fields_.solve_ohm(stage, slot);
}

/// The fields are solved for if there is a slot. The halos travel meanwhile.
void Plasma::update(const Update& update, std::optional<int> slot) {
    clear_moments();
    sweeps_->update(stage_, update);
    join_moments();
    if (slot) fields_.solve(stage_, *slot);
    sweeps_->wait_for_halos();
}

void Plasma::runge_kutta(double time, double dt) {
    constexpr double times[] = {0, 0.5, 0.5, 1};
    constexpr double weights[] = {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
    constexpr int booked = 2;  // the midpoint rule
    const Parts parts{true, model_.has_diffusive_collisions() && dt <= unsplit_step_};
    const int sum = other_array(current_, 2);
    int from = current_;
    for (int n = 0; n < 4; ++n) {
        const int to = other_array(current_, n % 2);
        find_rate(from, to, time + times[n] * dt, parts, n, n == booked);
        if (neutrals_) neutrals_->take_stage(n, n < 3 ? times[n + 1] * dt : 0, weights[n] * dt);
        if (n < 3)
            update({.stage = from,
                    .result = to,
                    .base = current_,
                    .step = times[n + 1] * dt,
                    .sum = sum,
                    .sum_from = n == 0 ? current_ : sum,
                    .sum_step = weights[n] * dt},
                   n);
        else
            update({.stage = from, .result = to, .base = sum, .step = weights[n] * dt}, n);
        from = to;
    }
    current_ = from;
    close_books(dt);
    if (!neutrals_) return;
    neutrals_->diffuse(stage_, fields_.solver(), time, dt);
    // The atoms count their reactions with RK4's own weights, which leaves no error of the midpoint rule.
    for (const int s : {model_.gas->view.ions, model_.gas->view.electrons})
        books_[book::entry(s, book::reactions, book::particles)] = -neutrals_->books()[Neutrals::reactions];
}

void Plasma::close_books(double dt) {
    const auto rates = book_rates_.finish(mesh_.split().ranks());
    for (std::size_t n = 0; n < books_.size(); ++n) books_[n] += dt * rates[n];
}

void Plasma::collide(double dt) {
    const auto stages = chebyshev_stages(dt * stiffness_ / model_.cfl);
    int last = current_;
    int older = current_;
    for (int n = 0; n < std::ssize(stages); ++n) {
        const int next = other_array(current_, n);
        find_rate(last, next, 0, {false, true}, Fields::no_slot,
                  n == 0);  // the books get its work on B1
        update({.stage = last,
                .result = next,
                .base = current_,
                .step = stages[n].step * dt,
                .a_rate = field::collisional_a_rate,
                .older = older,
                .base_weight = stages[n].start_weight,
                .stage_weight = stages[n].last_weight,
                .older_weight = stages[n].older_weight},
               n + 1 == std::ssize(stages) ? std::optional(Fields::no_slot) : std::nullopt);
        older = std::exchange(last, next);
    }
    current_ = last;
    close_books(dt);
}

void Plasma::advance(double time, double dt) {
    const bool splits = model_.has_diffusive_collisions() && dt > unsplit_step_;
    if (!splits) exec::fill_bytes(stage_.fields(0, field::collisional_a_rate), 0, stage_.mesh.size() * sizeof(double));
    try {
        if (splits) collide(dt / 2);
        runge_kutta(time, dt);
        if (splits) collide(dt / 2);
    } catch (const RunError&) {
        sweeps_->wait_for_halos();
        limits_.find(stage_, fields_.boltzmann_response());  // a bad state explains more than the solve that it breaks
        throw;
    }
    find_time_step();
}

void Plasma::find_time_step() {
    const exec::Phase phase("time_step");
    Rates rates = limits_.find(stage_, fields_.boltzmann_response());
    if (neutrals_) rates.motion += rk4_reach / most_reactions * neutrals_->fastest_rate(stage_);
    stiffness_ = rates.stiffness;
    time_step_ = model_.cfl * rk4_reach / (rates.motion + rates.stiffness);
    unsplit_step_ = model_.splitting == Model::Splitting::always ? 0 : time_step_ * (1 + 1e-6);
    if (model_.splitting == Model::Splitting::never) return;
    const double split_step = model_.cfl * std::min(rk4_reach / rates.motion, most_split_collisions / rates.collisions);
    // There are two half steps. A stage of LBD costs half of one of the whole equation; Landau's is nearly all of it.
    const double stages = std::max(2.0, std::sqrt(split_step * rates.stiffness) + 1);
    const double split_cost = model_.coefficients.collisions == Collisions::landau ? 2 * stages : 4 + stages;
    if (model_.splitting == Model::Splitting::always || split_cost / split_step < 4 / time_step_)
        time_step_ = split_step;
}

}  // namespace flumen::gk
