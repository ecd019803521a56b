// The mode that the table [linear] asks for, and what a run reports of it.
#pragma once

#include "solvers/xmhd/solve/eigenvalue.hpp"
#include "solvers/xmhd/solve/options.hpp"

namespace flumen::xmhd {

/// Collective. Empty if none grows. Throws a RunError, which blames `size_key`, if the mesh does not resolve it.
std::optional<Mode> wanted_mode(Linearised& dynamics, const Vector& equilibrium, const Options& options,
                                const std::string& size_key, std::map<std::string, double>& results);

}  // namespace flumen::xmhd
