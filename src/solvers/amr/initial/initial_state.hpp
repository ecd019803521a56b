// Initial conditions, as plug-ins.
#pragma once

#include "config/registry.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

class InitialState {
public:
    virtual ~InitialState() = default;
    /// Collective. Sets every field of every cell. It is called again after each round of refinement.
    virtual void set(const Mesh& mesh, const GasView& gas) const = 0;
    /// Looks for errors on the host alone, within a second or so.
    virtual void check(const Geometry& /*geometry*/) const {}

    /// Whether it comes with particles, which make the family `dark_matter`.
    virtual bool has_dark_matter() const { return false; }
    /// Some of them for each rank, anywhere in the domain: rows of position, velocity, mass and a unique number.
    virtual std::vector<double> dark_matter(const comm::Communicator& /*ranks*/) const { return {}; }
};

using InitialStates = config::Registry<InitialState, config::Case&, const GasModel&>;

}  // namespace flumen::amr
