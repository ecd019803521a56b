// Local time steps (Berger and Colella 1989). The levels that share a step form a tier. A tier steps first; the next
// finer one follows in two halves, the second with halos from the middle of that step; then the first is refluxed.
#pragma once

#include <functional>
#include <span>

#include "solvers/amr/hydro/stage.hpp"

namespace flumen::amr {

/// Collective. Lets a force that stays fixed through the step act on some leaves for a time.
using Kick = std::function<void(const exec::FieldSet& state, const int* only_where, double dt)>;

class LocalSteps {
public:
    LocalSteps(const GasModel& model, const GasHalos& halos) : model_(model), halos_(halos) {}

    /// If set, each substep stands between two halves of it.
    Kick kick;

    /// Collective. Advances `states[0]`, and leaves its old values in `states[2]`. Returns the largest signal rate
    /// that any substep reached, which is infinite if a cell failed: there are no retries here.
    double advance(Stage& stage, Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt);

private:
    void sort_leaves(const Mesh& mesh);
    void step_tier(Mesh& mesh, const exec::FieldSet& state, MarchJob job, int tier, double time, double dt);
    void average_in_time(const Mesh& mesh, const MarchJob& job, int tier, bool is_first_half);

    const GasModel& model_;
    const GasHalos& halos_;
    int last_tier_ = 0;
    exec::Array<int> tiers_;  // of each leaf
    exec::Array<int> by_tier_;
    std::vector<int> tier_starts_;
    exec::Array<int> masks_;  // [tier][its own leaves; those and the next coarser][leaf]
    exec::Array<double> scalar_registers_;
    // What the first of two substeps gave:
    exec::Array<double> first_gas_, first_scalars_, first_skins_;
};

}  // namespace flumen::amr
