// The families of particles of a run, and their part in a step.
#pragma once

#include <optional>
#include <vector>

#include "io/checkpoint.hpp"
#include "solvers/amr/initial/initial_state.hpp"
#include "solvers/amr/output/hierarchy.hpp"
#include "solvers/amr/particles/deposit.hpp"
#include "solvers/amr/particles/migration.hpp"
#include "solvers/amr/particles/motion.hpp"
#include "solvers/amr/particles/seeding.hpp"
#include "solvers/amr/sources/own_fields.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective.
class Particles {
public:
    Particles(config::Case& settings, const Geometry& geometry, const InitialState& initial, const Folds& folds,
              GasModel& model, OwnFields& own);

    const std::vector<Family>& families() const { return families_; }
    bool exist() const { return !families_.empty(); }
    bool have_tracers() const;
    /// Of all their columns, at most; dark matter counts as one particle a base cell.
    double bytes() const;

    /// Takes each family from `stored` if that has it, and else from the case.
    void start(const Mesh& mesh, const io::CheckpointReader* stored);
    void save(io::CheckpointWriter& checkpoint, const Mesh& mesh) const;
    std::vector<StagedParticles> stage(const Mesh& mesh);

    /// After they have moved or the mesh has changed. Sorting them now and then keeps neighbours close in memory.
    void settle(const Mesh& mesh, bool sorts);
    /// For the load balance; empty without particles.
    Weigh weigh() const;
    /// Sets the density of the massive ones, among the own fields.
    void deposit_mass(const Mesh& mesh, const GasView& gas);
    /// Sets a field to the density of an attribute. False if no family has it.
    bool deposit(const Mesh& mesh, const std::string& attribute, double* density);

    /// The first half of a step: a kick by the last pull, and the drift.
    void push(const Mesh& mesh, double dt);
    /// The second half, on the new mesh. `self_pull` may have no fields.
    void kick(const Mesh& mesh, exec::FieldView self_pull, double dt);
    /// Likewise for tracers. The gas must have its halos.
    void follow(const Mesh& mesh, const GasView& gas, double dt);
    double time_step() const { return cfl_ / rate_; }

    std::vector<std::string> integral_names() const;
    std::vector<double> integrals(const Mesh& mesh) const;

    static std::vector<config::Key> keys();

private:
    void add_family(Family family, const std::vector<std::string>& attributes);

    const GasModel& model_;
    const InitialState& initial_;
    Geometry geometry_;
    Folds folds_;
    bool may_leave_ = false;
    double cfl_ = 1;
    std::vector<Family> families_;
    std::vector<std::optional<Seeding>> seedings_;  // none for those of the initial state
    Migration migration_;
    Deposit deposit_;
    std::map<std::string, double> totals_;  // of what has been deposited
    exec::FieldView pull_{};
    exec::FieldSet total_pull_{std::vector<exec::FieldInfo>(3)};  // with fixed gravity
    double rate_ = 0;
};

}  // namespace flumen::amr
