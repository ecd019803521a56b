// A step of conduction, viscosity and resistivity, by the method that their stiffness calls for.
#pragma once

#include <span>

#include "solvers/amr/diffusion/implicit.hpp"
#include "solvers/amr/diffusion/implicit_vectors.hpp"
#include "solvers/amr/hydro/ledger.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective.
class Diffusion {
public:
    Diffusion(config::Case& settings, const GasModel& model, const GasHalos& halos);

    bool exists() const { return transport_.any(); }
    bool limits_step() const { return method_ == Method::explicit_steps; }
    /// The longest explicit step.
    double explicit_step(Mesh& mesh, const exec::FieldSet& state, double time);
    /// Advances `states[0]`, with `states[1]` as scratch. Returns the new signal rate.
    double advance(Mesh& mesh, std::span<exec::FieldSet> states, double time, double dt, Ledger& ledger);

    /// Numbers a cell that it may hold.
    int storage() const;
    /// Of this job.
    std::map<std::string, double> results() const;

    static std::vector<config::Key> keys();

private:
    enum class Method : std::uint8_t { automatic, explicit_steps, rkl2, implicit };

    struct Stages;

    /// Those that are to be implicit, from Δt/Δt_e of each.
    Processes choose_implicit(const Vec<double, process::count>& explicit_steps) const;
    double step_explicitly(Mesh& mesh, std::span<exec::FieldSet> states, const Processes& processes, double stiffness,
                           double time, double dt, Ledger& ledger);
    double try_stages(Mesh& mesh, std::span<exec::FieldSet> states, const Processes& processes, const Stages& stages,
                      double time, double dt, Ledger& ledger);
    double stiffness_of(const Mesh& mesh, const GasView& gas, const Processes& processes);

    const GasModel& model_;
    Transport transport_;
    Method method_ = Method::automatic;
    Diffusing diffusing_;
    DiffusionRates rates_;
    ImplicitConduction implicit_;
    ImplicitVectors implicit_vectors_;
    exec::FieldSet rate_;
    exec::FieldSet first_rate_;
    exec::FieldSet even_stages_;
    comm::ExactSums wall_heat_;
    double most_stages_ = 0;
    double most_stiffness_ = 0;  // Δt/Δt_e
};

}  // namespace flumen::amr
