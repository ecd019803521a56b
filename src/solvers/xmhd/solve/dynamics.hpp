// The equations r(u, ∂u/∂t, t) = 0 that a time step solves: as they stand, or linearised for one harmonic.
#pragma once

#include <optional>

#include "solvers/xmhd/solve/linear_system.hpp"
#include "solvers/xmhd/solve/wedge_system.hpp"

namespace flumen::xmhd {

class Dynamics {
public:
    /// Only wedges need `preconditioners`.
    Dynamics(const Space& space, const Model& model, const Constraints& constraints,
             const Preconditioners& preconditioners = {ToroidalFactors::Kind::modes});
    virtual ~Dynamics() = default;

    Assembler& assembler() { return assembler_; }
    /// It is made when first asked for, since split steps need only those of the parts.
    ImplicitSystem& system();
    /// Its values must last while it is used.
    void add_sources(const SourceTable& table) { table_ = table; }
    const SourceTable& sources() const { return table_; }

    /// What measures are taken of.
    virtual State shown(const Vector& values, double time) const = 0;
    virtual void residual(const Vector& values, const Vector& rates, double time, Vector& result) = 0;
    /// Gives `system()` the Jacobian there.
    virtual void linearise(const Vector& values, const Vector& rates, double time, Weights weights) = 0;
    /// Sets the unknowns that have no time derivative from the others.
    void complete(Vector& values);

protected:
    virtual Constraints constraints_to_complete() const = 0;

    Assembler assembler_;
    Constraints constraints_;
    Preconditioners preconditioners_;
    SourceTable table_;

private:
    std::unique_ptr<ImplicitSystem> system_;
};

class Nonlinear : public Dynamics {
public:
    using Dynamics::Dynamics;

    /// Subtracts the residual of this state, without sources, which so becomes steady.
    void freeze(const Vector& equilibrium);
    /// The equations of these unknowns alone, with the terms of a split step. It follows this one's loop voltage, but
    /// not its table of sources, and must not outlive it.
    std::unique_ptr<Nonlinear> part(Mask unknowns) const;

    State shown(const Vector& values, double time) const override { return {.values = values.data(), .time = time}; }
    void residual(const Vector& values, const Vector& rates, double time, Vector& result) override;
    void linearise(const Vector& values, const Vector& rates, double time, Weights weights) override;

private:
    Constraints constraints_to_complete() const override;

    const Nonlinear* whole_ = this;
    Vector frozen_;
};

/// M ∂u/∂t + K u + s = 0, for a perturbation of a frozen equilibrium.
class Linearised : public Dynamics {
public:
    /// The equilibrium must outlive it.
    Linearised(const Space& space, const Model& model, const Constraints& constraints, const Vector& equilibrium);

    State shown(const Vector& values, double time) const override { return {equilibrium_, values.data(), time}; }
    void residual(const Vector& values, const Vector& rates, double time, Vector& result) override;
    void linearise(const Vector& values, const Vector& rates, double time, Weights weights) override;

    LinearSystem& system() { return dynamic_cast<LinearSystem&>(Dynamics::system()); }
    /// What follows sources that go as exp(-i ω t), as a whole vector.
    Vector response(double frequency);
    /// Factors K + σ M, for `apply_inverse`.
    void shift(Complex sigma);
    /// (K + σ M)⁻¹ M x, of packed vectors. A mode that goes as exp(γ t) is multiplied by 1 / (σ - γ).
    void apply_inverse(const double* x, Vector& result);

private:
    Constraints constraints_to_complete() const override { return constraints_; }
    /// The rows whose sum says only that a total does not change: that of the toroidal flux, or of the mass.
    std::vector<std::vector<int>> conserved_rows();

    const double* equilibrium_;
    Vector stiffness_;
    Vector mass_;
    Vector without_sources_;
    bool has_sources_ = false;
    std::optional<Weights> factored_;
    Vector packed_;
    Vector product_;
    Vector sum_;
    Vector whole_;
};

/// Sets the projected current of an axisymmetric state, if the model has one.
void complete_equilibrium(const Space& space, const Model& model, Vector& equilibrium);

}  // namespace flumen::xmhd
