// What joins the gas in a cosmological run, each part of which a case may also have alone: self-gravity, particles,
// expansion and radiation. A step is a kick, the flow with the drift of the particles, a regrid, and a kick by the
// new potential.
#pragma once

#include "solvers/amr/cosmology/epoch.hpp"
#include "solvers/amr/gravity/self_gravity.hpp"
#include "solvers/amr/hydro/dynamics.hpp"
#include "solvers/amr/radiation/radiation.hpp"

namespace flumen::amr {

/// Calls that take a mesh are collective. `state` is the gas, and `clock` the time on the run's clock.
class Cosmos {
public:
    Cosmos(config::Case& settings, const Geometry& geometry, const InitialState& initial, const GasHalos& halos,
           Dynamics& dynamics, GasModel& model, OwnFields& own, Ledger& ledger);

    const Epoch& epoch() const { return epoch_; }
    Particles& particles() { return particles_; }
    /// Whether it can set the step of a gas that does not flow.
    bool limits_step() const { return gravity_ || radiation_ || model_.particle_density >= 0; }
    /// The bytes that it holds for so many cells, and a like share of the particles.
    double memory_for(double cells) const;
    double particle_bytes() const { return particles_.bytes(); }

    /// Finds the forces on the first state of a job. Tracers get their velocity unless the run is `resumed`.
    void begin(Mesh& mesh, const exec::FieldSet& state, double clock, bool resumed);
    /// In the time of the equations, for a gas with that signal rate.
    double time_step(const Mesh& mesh, double clock, double signal_rate) const;

    // The parts of a step, in this order. Those that change the gas renew its signal rate.
    void before_flow(const Mesh& mesh, const exec::FieldSet& state, const Step& step);
    void after_flow(Mesh& mesh, const exec::FieldSet& state, const Step& step, double& signal_rate);
    void before_regrid(const Mesh& mesh, const Step& step) { particles_.push(mesh, step.dt); }
    void after_regrid(Mesh& mesh, const exec::FieldSet& state, const Step& step, bool sorts, double& signal_rate);

    /// Sets the fields that only output needs.
    void derive_fields(const Mesh& mesh, const exec::FieldSet& state, double clock) const;
    std::vector<std::string> integral_names() const;
    std::vector<double> integrals(const Mesh& mesh, const exec::FieldSet& state, double clock) const;
    std::map<std::string, double> results() const;

    void save(io::CheckpointWriter& checkpoint, const Mesh& mesh) const;
    void resume(const io::CheckpointReader& checkpoint);
    /// Throws an InputError unless a run can start from that checkpoint.
    void require_like_parent(const io::CheckpointReader& parent) const;

    static std::vector<config::Key> keys();

private:
    bool kicks_gas() const { return gravity_ && !dynamics_.is_frozen(); }
    /// The potential at the end of the step, and the particles' second kick.
    void find_forces(Mesh& mesh, const exec::FieldSet& state, const Step& step, bool sorts);
    void move_tracers(Mesh& mesh, const exec::FieldSet& state, const Step& step);

    Geometry geometry_;
    const GasModel& model_;
    const GasHalos& halos_;
    const Dynamics& dynamics_;
    Ledger& ledger_;
    Epoch epoch_;
    Particles particles_;
    std::optional<SelfGravity> gravity_;
    std::optional<Radiation> radiation_;
    int temperature_ = -1;        // among the own fields
    const Mesh* mesh_ = nullptr;  // for the kicks of local steps
};

}  // namespace flumen::amr
