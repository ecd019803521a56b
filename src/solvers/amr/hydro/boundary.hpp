// Boundary conditions, as plug-ins.
#pragma once

#include <optional>

#include "config/registry.hpp"
#include "solvers/amr/hydro/model.hpp"
#include "solvers/amr/mesh/cubes.hpp"

namespace flumen::amr {

class Boundary {
public:
    virtual ~Boundary() = default;
    /// Sets the gas beyond the walls; see `foreach_wall_cell`.
    virtual void fill(const WallJob& job, Walls walls) const = 0;
    /// Where that gas comes from. Diffusion and the background continue themselves likewise.
    virtual Fold fold() const { return Fold::none; }
    /// Of a mirror: whether it holds B normal to itself, rather than along itself.
    virtual bool keeps_field_normal() const { return false; }
    /// The largest signal rate of that gas on this rank, if it can exceed that of the gas inside.
    virtual std::optional<double> signal_rate(const WallJob& /*job*/, Walls /*walls*/) const { return std::nullopt; }
};

/// The section is its [[boundary]] entry; there is none if mesh.boundary names the type itself.
using Boundaries = config::Registry<Boundary, const std::optional<config::Section>&, const GasModel&>;

}  // namespace flumen::amr
