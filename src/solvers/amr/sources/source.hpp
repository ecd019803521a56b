// Source terms, as plug-ins. Each is applied after the fluxes, as a step of its own.
#pragma once

#include <limits>

#include "config/registry.hpp"
#include "solvers/amr/hydro/ledger.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

struct OwnField {
    exec::FieldInfo info;
    int axis = -1;  // of a component of a vector
};

/// Calls that take a mesh are collective.
class Source {
public:
    virtual ~Source() = default;
    /// Advances `gas` from `time` by `dt`, and enters the mass and energy that it adds in the ledger.
    virtual void apply(const Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const = 0;
    /// The longest step that it allows.
    virtual double time_step(const Mesh& /*mesh*/, const GasView& /*gas*/, double /*time*/) const {
        return std::numeric_limits<double>::infinity();
    }

    /// Whether that limit can tighten within a step, by the clock alone.
    virtual bool follows_clock() const { return false; }

    /// Densities that the mesh is to carry for it, through regrids, checkpoints and snapshots: its `gas.own`.
    virtual std::vector<OwnField> own_fields() const { return {}; }
    /// Sets them, once the gas is set.
    virtual void start(const Mesh& /*mesh*/, const GasView& /*gas*/) const {}
    /// Moves them between cells, before `apply`. They have their halos.
    virtual void transport(Mesh& /*mesh*/, const GasView& /*gas*/, double /*dt*/) const {}
};

using Sources = config::Registry<Source, const config::Section&, const GasModel&>;

}  // namespace flumen::amr
