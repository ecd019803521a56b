// Dual energy: in cold, fast flow the total energy says little about the pressure, so the entropy is used.
#pragma once

#include "solvers/amr/hydro/positivity.hpp"

namespace flumen::amr {

/// Resets the entropy from the total energy wherever that can be trusted, and raises the rates to the new state's.
/// The total energy is never changed, so it stays conserved.
void reconcile_entropy(const Mesh& mesh, const Attempt& attempt);

}  // namespace flumen::amr
