// Kick, drift, kick for massive particles, and Heun's method for tracers.
#pragma once

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/mesh.hpp"
#include "solvers/amr/particles/family.hpp"

namespace flumen::amr {

/// What the edges of the domain do: a particle wraps around, is mirrored, or else leaves.
using Folds = Vec<Fold, face_count>;

/// `pull` is in the order of the leaves, with its skins, or has no fields. A kick for `kick_dt`, and then a drift for
/// `dt`.
void push(const Mesh& mesh, const Family& family, exec::FieldView pull, const Folds& folds, double kick_dt, double dt);

/// Collective. Returns the largest rate, |v|/Δx or √(|g|/Δx), at which any particle crosses a cell.
double kick(const Mesh& mesh, const Family& family, exec::FieldView pull, double dt);

/// After a drift for `dt`: gives tracers the velocity of the gas, which has its halos, and corrects that drift.
void follow_gas(const Mesh& mesh, const Family& family, const GasView& gas, const Folds& folds, double dt);

/// Sets `total` to the pull of fixed gravity, and adds `self` if that has fields.
void add_fixed_pull(const Mesh& mesh, Strata strata, exec::FieldView self, exec::FieldView total);

}  // namespace flumen::amr
