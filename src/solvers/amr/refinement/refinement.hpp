// The criteria of a case, and when they are applied.
#pragma once

#include <memory>
#include <vector>

#include "solvers/amr/refinement/criterion.hpp"

namespace flumen::amr {

class Refinement {
public:
    Refinement(config::Case& settings, const Geometry& geometry, const GasModel& model);

    bool is_due(std::int64_t steps_done) const { return steps_done % every_ == 0; }

    /// Before a step that ends with a regrid: clears the marks, and gives the criterion that the step is to apply,
    /// if it `can_watch`.
    Watch begin(const Mesh& mesh, double time, bool can_watch);
    /// After that step: applies the other criteria to the gas from before it, which still has its halos.
    exec::Array<Marks>& finish(const Mesh& mesh, const GasView& gas, double time);
    /// Applies all criteria, and lets no leaf coarsen. `gas` must have its halos.
    exec::Array<Marks>& mark_initial(const Mesh& mesh, const GasView& gas, double time);

    static std::vector<config::Key> keys();

private:
    struct Entry {
        std::unique_ptr<Criterion> criterion;
        int max_level;
        double until;
    };

    Marking marking_of(const Entry& entry) { return {marks_.data(), entry.max_level, buffer_}; }

    std::vector<Entry> entries_;
    const Entry* watched_ = nullptr;
    std::int64_t every_;
    int buffer_;
    exec::Array<Marks> marks_;
};

}  // namespace flumen::amr
