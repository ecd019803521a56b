// Builds whole vectors on the host, one unknown at a time.
#pragma once

#include <map>
#include <memory>

#include "config/formula.hpp"
#include "solvers/xmhd/solve/scalar_problem.hpp"

namespace flumen::xmhd {

/// A vector of an axisymmetric space (one set), a harmonic (two) or wedges (two on each plane). It has all vertices,
/// or those that a space holds.
struct HostVector {
    struct Dof {
        int vertex;
        int unknown;
        int dof;
    };

    int unknowns = 0;
    int sets = 1;
    int planes = 1;
    std::vector<double> values{};

    HostVector() = default;
    HostVector(int vertices, int unknown_count, int set_count, int plane_count = 1)
        : unknowns(unknown_count),
          sets(set_count),
          planes(plane_count),
          values(static_cast<std::size_t>(vertices) * stride()) {}

    /// From one vertex to the next.
    int stride() const { return planes * unknowns * sets * vertex_dofs; }
    int vertex_count() const { return static_cast<int>(values.size() / stride()); }
    std::size_t index(Dof at, int set, int plane) const {
        return static_cast<std::size_t>(at.vertex) * stride() +
               ((plane * unknowns + at.unknown) * sets + set) * vertex_dofs + at.dof;
    }
    double& operator()(Dof at, int set, int plane = 0) { return values[index(at, set, plane)]; }
    double operator()(Dof at, int set, int plane = 0) const { return values[index(at, set, plane)]; }
    const double* first(int unknown, int set = 0, int plane = 0) const {
        return &values[index({0, unknown, 0}, set, plane)];
    }
    /// Adds a field, which has six numbers a vertex.
    void add(int unknown, int set, const std::vector<double>& field, int plane = 0) {
        for (int n = 0; n < std::ssize(field); ++n)
            (*this)({n / vertex_dofs, unknown, n % vertex_dofs}, set, plane) += field[n];
    }
};

/// Of a vector that has all vertices.
HostVector held_part(const HostVector& all, const Space& space);
/// Collective. The other way.
HostVector gathered(HostVector held, const Space& space);

/// Gives the fields of the plasma the values that mhd.form expects beyond it: a density of 1, and zeros.
void clear_outside(HostVector& state, const Space& space, const Constraints& constraints);

/// By triangle: the jumps of the second derivatives of the flux and the flow, each over the size of its gradient.
std::vector<double> errors_of(const HostVector& state, const Mesh& mesh);

/// L2 projections onto an axisymmetric space. Every call is collective.
class Projector {
public:
    explicit Projector(const Space& space) : space_(&space) {}

    const Space& space() const { return *space_; }
    std::vector<double> constant(double value) const;
    /// The unknowns that `constraints` fix become zero; by default those beyond the plasma. Throws an InputError that
    /// starts with `place` if a value is not finite.
    std::vector<double> operator()(const ScalarProblem::Load& value, const std::string& place,
                                   const Constraints& constraints = {});

private:
    const Space* space_;
    std::map<std::array<Mask, 4>, std::unique_ptr<ScalarProblem>> problems_;
};

}  // namespace flumen::xmhd
