// Atoms of hydrogen: a fluid at rest that diffuses in each plane, and acts on the plasma through Krook terms.
#pragma once

#include <array>

#include "atomic/hydrogen.hpp"
#include "solvers/gk/fields/plane_solver.hpp"
#include "solvers/gk/model.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

/// Every rank has the atoms of its planes. Every call is collective.
class Neutrals {
public:
    static constexpr int arrays = 13;  // of [plane][point]
    /// The atoms since the start, in the whole torus or period: puffed, gained by reactions, lost to the boundary.
    enum Term : int { source, reactions, boundary, terms };

    Neutrals(const Gas& gas, const Mesh& mesh);

    double* density() { return values_.data(); }
    const double* density() const { return values_.data(); }
    const std::array<double, terms>& books() const { return books_; }

    /// Sets the rates from the stage's moments.
    void react(const Stage& stage);
    /// Adds their terms to g, in one block.
    void add(const Stage& stage, const double* f, double* g);
    /// Takes stage `n` of RK4 with those rates, as `Update` does for f.
    void take_stage(int n, double step, double sum_step);
    /// An implicit step of the diffusion, with the puff, after the four stages.
    void diffuse(const Stage& stage, PlaneSolver& solver, double time, double dt);
    /// The largest rate at which the reactions change a density or an energy.
    double fastest_rate(const Stage& stage);

    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);

private:
    PointValues values() { return {values_.data(), mesh_.view().size(), arrays}; }

    const Gas& gas_;
    const Mesh& mesh_;
    atomic::HydrogenTables tables_;
    exec::Array<double> values_;
    exec::Array<double> puff_shape_;
    exec::Array<Copy> images_;
    exec::Array<double> fastest_;
    comm::ExactSums sums_;
    std::array<double, terms> books_{};
};

}  // namespace flumen::gk
