// The plasma's state, and its steps: backward differences of variable length, with the explicit terms extrapolated.
#pragma once

#include <deque>

#include "io/checkpoint.hpp"
#include "solvers/edge/magnetic/flutter.hpp"
#include "solvers/edge/magnetic/induction.hpp"
#include "solvers/edge/neutrals/atoms.hpp"
#include "solvers/edge/plasma/wall_potential.hpp"
#include "solvers/edge/species/mixture.hpp"

namespace flumen::edge {

/// Every call is collective.
class Plasma {
public:
    Plasma(const Model& model, const Grid& grid);

    /// `values` has each field of this rank's cells. The vorticity is then found from the potential.
    void begin(const std::vector<std::vector<double>>& values, double time, bool settles_potential);
    void resume(const io::CheckpointReader& checkpoint);
    void save(io::CheckpointWriter& checkpoint);

    double time_step() const { return next_step_; }
    std::string describe_time_step() const;
    /// A step that fails is split, and tried again.
    void advance(double time, double dt);

    /// `nearby` leaves out those that tie distant cells, or keeps them as the last evaluation of all found them.
    enum class Terms : bool { all, nearby };
    Fields present() const { return {states_.front().view()}; }
    /// The state that sets the limits on the fluxes in an evaluation.
    Fields limiting() const { return {states_[1].view()}; }
    /// Finds the rates of change of the present state: the stage's `next` less its `base`, over its `h`.
    void evaluate(Terms terms);
    /// Makes the last evaluation what the output shows.
    void keep_evaluation();

    /// `next` is the present state; the fluxes and the work arrays are those of the step that led to it.
    const Stage& stage() const { return stage_; }
    const std::vector<double>& balance();
    double retries() const { return retries_; }
    /// The systems' mean iterations, and what the last trace of kinetic neutrals found.
    std::map<std::string, double> solver_results() const;

private:
    /// With one species, that is the whole plasma's stage.
    std::span<Stage> ions() { return mixture_ ? mixture_->ions() : std::span(&stage_, 1); }

    // plasma.cpp
    void make_systems();
    void look_at_present(double time);
    void settle_potential();

    // step.cpp
    void find_next(double dt, Terms terms);
    void predict(double dt);
    History weigh_history(double dt);
    void find_explicit_terms(Terms terms = Terms::all);
    void find_core_values();
    void find_formula_sources();
    void solve_potential();
    void advance_neutrals(Terms terms);
    void update_ions();
    void conduct_heat(const Stage& stage, System& system, int which);

    // step_control.cpp
    void try_step(double time, double dt);
    void watch_for_collapse(double dt, double allowed);
    double largest_rate();
    std::string describe_largest(const exec::Array<double>& values, Fields state) const;

    const Model& model_;
    const Grid& grid_;
    std::deque<exec::FieldSet> states_;  // newest first; the last is being written
    std::deque<double> steps_;           // between the states that count
    exec::FieldSet star_;
    exec::FieldSet base_;
    exec::FieldSet fluxes_;
    exec::FieldSet work_;
    exec::Array<double> node_potentials_;
    exec::Array<double> coefficients_;
    exec::Array<double> changes_;
    exec::Array<double> rates_;
    comm::ExactSums sums_;
    std::optional<atomic::HydrogenTables> hydrogen_;
    std::optional<WallPotential> wall_potential_;
    std::optional<System> viscosity_;
    std::optional<System> electron_conduction_;
    std::optional<System> ion_conduction_;
    std::optional<System> potential_;

    std::optional<System> filter_;
    std::deque<Atoms> atoms_;  // by species
    std::optional<Mixture> mixture_;
    std::optional<Induction> induction_;
    std::optional<Flutter> flutter_;
    exec::Array<double> cooling_curve_;

    Stage stage_;
    double next_step_ = 0;
    double longest_step_ = 0;
    int short_steps_ = 0;  // that the plasma has kept far below the longest, less the others since
    bool change_sets_step_ = false;
    std::int64_t steps_taken_ = 0;
    double retries_ = 0;
    std::vector<double> balance_;  // empty until it is asked for
};

}  // namespace flumen::edge
