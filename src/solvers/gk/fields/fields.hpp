// The potentials, from the moments: quasineutrality, and the laws of Ampère and Ohm.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "solvers/gk/fields/plane_solver.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/parallel/plane_halo.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

void copy_values(const exec::Array<Copy>& list, double* values);

/// Every call is collective. A solve starts from the last solution, plus the change that it made at the same `slot`
/// of the step before.
class Fields {
public:
    static constexpr int slots = 4;
    static constexpr int no_slot = -1;

    Fields(const Model& model, const Mesh& mesh);

    PointValues values() { return {values_.data(), mesh_.view().size(), field::count}; }
    PlaneSolver& solver() { return *solver_; }
    const FieldSlopes* slopes() const { return slopes_.data(); }
    /// The electrons' n / T; null unless they are Boltzmann's.
    const double* boltzmann_response() const;
    const double* background_charge() const;

    /// The given field already holds the current and the pressure of the background, so they are taken off the sources.
    void freeze_background(const Stage& stage);
    void solve(const Stage& stage, int slot);
    /// With `no_slot`, it is that of the split collisions.
    void solve_ohm(const Stage& stage, int slot);
    void forget_changes() { changes_.assign_bytes(changes_.size(), 0); }
    void find_slopes();
    /// Adds the electric and the magnetic energy to the sums `first` and `first` + 1.
    void add_energies(const Stage& stage, comm::ExactSumView sums, int first) const;

    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);
    std::map<std::string, double> mean_iterations() const;

    enum System : int { quasineutrality, ampere, ohm, systems };
    void solve_system(System system, const PlaneProblem& problem, int which, int slot);

private:
    PointValues background() const { return {const_cast<double*>(background_.data()), mesh_.view().size(), 0}; }
    double* work(int which) { return work_.data() + std::ptrdiff_t{which} * mesh_.view().size(); }
    void copy_to_images(int which);

    const Model& model_;
    const Mesh& mesh_;
    std::optional<PlaneSolver> solver_;
    PlaneHalo halo_;
    exec::Array<Copy> images_;
    exec::Array<double> values_;
    exec::Array<double> changes_;  // [system][slot]
    exec::Array<double> background_;
    exec::Array<double> work_;
    exec::Array<FieldSlopes> slopes_;
    std::array<std::array<double, 2>, systems> counts_{};  // of solves and of iterations
};

}  // namespace flumen::gk
