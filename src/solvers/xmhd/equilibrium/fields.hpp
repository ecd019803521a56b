// Builds whole vectors on the host, one unknown at a time.
#pragma once

#include <map>
#include <memory>

#include "config/formula.hpp"
#include "solvers/xmhd/solve/scalar_problem.hpp"

namespace flumen::xmhd {

/// A whole vector of an axisymmetric space (one set) or a harmonic (two).
struct HostVector {
    int unknowns = 0;
    int sets = 1;
    std::vector<double> values{};

    HostVector() = default;
    HostVector(int nodes, int unknown_count, int set_count)
        : unknowns(unknown_count), sets(set_count), values(static_cast<std::size_t>(nodes) * stride()) {}

    int stride() const { return unknowns * sets * vertex_dofs; }
    const double* first(int unknown, int set = 0) const { return &values[(unknown * sets + set) * vertex_dofs]; }
    /// Adds a field, which has six numbers a vertex.
    void add(int unknown, int set, const std::vector<double>& field) {
        for (std::size_t n = 0; n < field.size(); ++n)
            values[n / vertex_dofs * stride() + (unknown * sets + set) * vertex_dofs + n % vertex_dofs] += field[n];
    }
};

/// L2 projections onto an axisymmetric space. Every call is collective.
class Projector {
public:
    explicit Projector(const Space& space) : space_(&space) {}

    const Space& space() const { return *space_; }
    std::vector<double> constant(double value) const;
    /// The unknowns that `constraints` fix become zero. Throws an InputError that starts with `place` if a value is
    /// not finite.
    std::vector<double> operator()(const ScalarProblem::Load& value, const std::string& place,
                                   const Constraints& constraints = {});

private:
    const Space* space_;
    std::map<std::array<Mask, 2>, std::unique_ptr<ScalarProblem>> problems_;
};

}  // namespace flumen::xmhd
