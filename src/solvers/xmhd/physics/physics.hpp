// The tables [model], [physics], [source] and [wall]: which equations a case solves.
#pragma once

#include <array>
#include <optional>

#include "config/case.hpp"
#include "solvers/xmhd/forms/model.hpp"
#include "solvers/xmhd/mesh/recipe.hpp"
#include "solvers/xmhd/solve/constraints.hpp"

namespace flumen::xmhd {

/// How case files name an unknown of mhd.form.
struct NamedUnknown {
    const char* key;
    const char* unknown;
    const char* meaning;
};

inline constexpr std::array<NamedUnknown, 8> named_unknowns{{
    {"psi", "psi", "The poloidal flux R A_phi"},
    {"stream_function", "U", "U, the stream function of the poloidal flow"},
    {"toroidal_field", "F", "F = R B_phi"},
    {"rotation", "omega", "The angular velocity v_phi / R"},
    {"flow_potential", "chi", "chi, the potential of the compressing flow"},
    {"pressure", "p", "The pressure of all species"},
    {"electron_pressure", "pe", "The pressure of the electrons"},
    {"density", "n", "The density"},
}};

/// The number in mhd.form of one of those.
int unknown_of(const std::string& key);

struct Physics {
    static std::vector<config::Key> keys();

    /// `harmonic` is the toroidal number of a linear run.
    Physics(config::Case& settings, const MeshRecipe& mesh, std::optional<int> harmonic, bool has_sources);

    bool is_axisymmetric;
    Model model;
    Constraints constraints;
};

/// Refuses a coefficient or source that is not finite, or below its least value, in some triangle at t = 0.
void require_sound_coefficients(config::Case& settings, const Model& model, const Mesh& mesh);

/// Refuses a source that depends on time.
void require_steady_sources(config::Case& settings, const Model& model);

/// Refuses a formula of phi where nothing varies along it.
void require_axisymmetric(const config::Section& table, const std::string& key, const config::Formula& formula);

}  // namespace flumen::xmhd
