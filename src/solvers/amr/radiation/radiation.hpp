// Ionising light of one energy, and the hydrogen that absorbs it. All levels take the substeps of the finest.
// Photons are counted in a comoving cm³, which dilutes them as space expands.
#pragma once

#include <array>

#include "exec/formula_set.hpp"
#include "solvers/amr/particles/particles.hpp"
#include "solvers/amr/radiation/hydrogen.hpp"
#include "solvers/amr/radiation/transport.hpp"

namespace flumen::amr {

struct PointSource {
    Real3 position;
    double rate;
};

/// Calls that take a mesh are collective.
class Radiation {
public:
    /// Numbers a cell that it holds, besides its own fields.
    static constexpr int storage = 5;

    Radiation(config::Case& settings, const Geometry& geometry, const Folds& folds, GasModel& model, OwnFields& own);

    /// Throws an InputError for a first state that cannot be.
    void check(const Mesh& mesh, const GasView& gas) const;
    /// Counts the photons of the first state, which a parent run may have left, as emitted.
    void open_budget(const Mesh& mesh, const Scales& scales) { budget_[0] = photons(mesh, scales); }
    double time_step(const Mesh& mesh, const Scales& scales) const { return most_substeps_ * substep(mesh, scales); }
    void advance(Mesh& mesh, const GasView& gas, Particles& particles, const Scales& scales, double time, double dt,
                 Ledger& ledger);

    static std::vector<std::string> integral_names();
    std::vector<double> integrals(const Mesh& mesh, const GasView& gas, const Scales& scales) const;
    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);
    /// In a step of this job, on average.
    double mean_substeps() const { return steps_ > 0 ? substeps_ / steps_ : 0; }

    static std::vector<config::Key> keys();

private:
    double photons(const Mesh& mesh, const Scales& scales) const;
    double substep(const Mesh& mesh, const Scales& scales) const;
    /// Sets `emission_` to the photons that a unit volume gives in a second, and returns their total.
    double find_emission(const Mesh& mesh, const GasView& gas, Particles& particles, const Scales& scales, double time);

    const GasModel& model_;
    const OwnFields& own_;
    int first_field_ = 0;
    LightHalos halos_;
    double light_speed_;
    double most_substeps_;
    bool casts_shadows_;
    Hydrogen hydrogen_{};
    std::vector<PointSource> points_;
    exec::Array<PointSource> points_on_device_;
    exec::FormulaSet per_atom_;
    std::string per_atom_place_;
    std::string ionised_place_;
    exec::FieldSet moved_{std::vector<exec::FieldInfo>(4)};
    exec::FieldSet emission_{std::vector<exec::FieldInfo>(1)};
    exec::Array<double> registers_;
    comm::ExactSums sums_;
    std::array<double, 3> budget_{};  // the photons emitted, absorbed and escaped since the run began
    double steps_ = 0;
    double substeps_ = 0;
};

}  // namespace flumen::amr
