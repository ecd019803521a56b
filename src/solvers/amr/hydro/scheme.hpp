// Time integrators of the gas, as plug-ins.
#pragma once

#include <span>

#include "config/registry.hpp"
#include "solvers/amr/hydro/stage.hpp"

namespace flumen::amr {

class Scheme {
public:
    virtual ~Scheme() = default;
    /// Copies of the state that it needs.
    virtual int copies() const = 0;
    /// From `states[0]`, which it leaves unchanged but for its halos, to `states[1]`. Returns the new signal rate.
    virtual double advance(Stage& stage, Mesh& mesh, std::span<exec::FieldSet> states, double time,
                           double dt) const = 0;
};

using Schemes = config::Registry<Scheme>;

}  // namespace flumen::amr
