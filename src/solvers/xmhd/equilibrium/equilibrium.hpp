// The table [equilibrium]: the state that a run starts from.
#pragma once

#include <map>
#include <optional>

#include "solvers/xmhd/equilibrium/equilibrium_file.hpp"
#include "solvers/xmhd/equilibrium/fields.hpp"
#include "solvers/xmhd/physics/physics.hpp"

namespace flumen::xmhd {

using Results = std::map<std::string, double>;

class Equilibrium {
public:
    static std::vector<config::Key> keys();

    /// Sets the model's uniform field. `file` may be null; it and `coils` must outlive this.
    Equilibrium(const config::Section& table, const EquilibriumFile* file, const MeshRecipe& mesh, const Coils& coils,
                Physics& physics);

    /// Collective. What it finds of a Grad-Shafranov solution goes into `results`.
    HostVector build(Projector& project, Results& results) const;
    /// The currents that `build` has added to the coils.
    std::array<double, 2> feedback(const Results& results) const;
    /// Looks for bad values at the vertices.
    void check(const Mesh& mesh) const;
    /// The time unit in seconds, for a file.
    std::optional<double> alfven_time() const { return alfven_time_; }

private:
    void read_profiles(const MeshRecipe& mesh);
    void read_extras(const MeshRecipe& mesh);
    void report(const FluxSolution& solution, Results& results) const;

    config::Section keys_;
    const EquilibriumFile* file_;
    const Coils* coils_;
    const Physics* physics_;
    std::optional<FluxProblem> flux_;
    std::map<std::string, config::Formula> formulas_;  // by key
    std::optional<double> alfven_time_;
};

}  // namespace flumen::xmhd
