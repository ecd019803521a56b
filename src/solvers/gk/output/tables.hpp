// The tables of a run. Both are collective, and every rank gets the text.
#pragma once

#include <optional>
#include <string>

#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

/// Volume means over bands of rho, without private flux regions.
std::string profile_table(const Plasma& plasma, const Model& model, const Mesh& mesh);
/// f at one point. Only the ranks that hold its plane give `at`.
std::string velocity_table(Plasma& plasma, const Model& model, const Mesh& mesh, const std::optional<Spot>& at);

}  // namespace flumen::gk
