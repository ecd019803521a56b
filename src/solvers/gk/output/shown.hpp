// The fields of snapshots: the potentials, and eight moments of each species.
#pragma once

#include <vector>

#include "exec/field_set.hpp"
#include "solvers/gk/plasma.hpp"

namespace flumen::gk {

inline constexpr int shown_potentials = 4;
inline constexpr int shown_moments = 8;

/// The potentials, and then the first `moments` moments of each species; last, the neutrals' density.
std::vector<exec::FieldInfo> shown_fields(const Model& model, int moments = shown_moments);

/// Collective. As [field][plane][point], for the planes of this rank.
std::vector<double> find_shown_fields(Plasma& plasma, const Mesh& mesh, bool only_trapped);

/// The potentials and the first four moments, at one point of this rank's.
std::vector<double> values_at(const Plasma& plasma, const Model& model, const Mesh& mesh, const Spot& at);

}  // namespace flumen::gk
