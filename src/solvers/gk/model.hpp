// The physics that a case asks for. All is in the units n0, T0, B0, L0, m0 and e.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "config/case.hpp"
#include "solvers/gk/coefficients.hpp"
#include "solvers/gk/mesh/geometry.hpp"
#include "solvers/gk/mesh/spectrum.hpp"

namespace flumen::gk {

/// The position of a key's value among `choices`.
template <class Enum>
Enum chosen(const config::Section& keys, const std::string& key, const std::vector<std::string>& choices) {
    return static_cast<Enum>(std::ranges::find(choices, keys.text(key)) - choices.begin());
}

/// In SI units, with the temperature in joules.
struct Units {
    explicit Units(const config::Section& keys);

    double speed() const { return std::sqrt(temperature / mass); }
    double time() const { return length / speed(); }
    double particles() const { return density * length * length * length; }

    double density;
    double temperature;
    double field;
    double length;
    double mass;
};

/// Some of the active points, for what must be known before there is a mesh.
struct Survey {
    explicit Survey(const Geometry& geometry);

    std::vector<Variables> samples;
    double points_per_plane = 0;
    double ghosts_per_plane = 0;  // roughly
};

struct Species {
    enum class Start : std::uint8_t { local, canonical, formula };

    Species(const config::Section& entry, const config::Section& grid, const Geometry& geometry, const Survey& survey);
    /// Throws an InputError if a profile is wrong there or, if `is_active`, if the velocity grid cannot hold it.
    void check_at(const Geometry& geometry, const Variables& at, bool is_active) const;

    config::Section keys;
    std::string name;
    double mass;
    double charge;
    bool is_spectral;
    Start start = Start::local;
    std::optional<config::Formula> density;  // none for the species that makes the plasma neutral
    config::Formula velocity;
    config::Formula temperature;
    config::Formula perpendicular_temperature;
    config::Formula distribution;
    config::Formula perturbation;
    std::vector<VelocityGrid> grids;  // by radial block

private:
    void size_grids(const config::Section& grid, const Geometry& geometry, const Survey& survey);
    void size_spectrum(const config::Section& grid, const Survey& survey);
};

/// A formula of the position, and the start of a message about it.
struct Profile {
    Profile(const config::Section& keys, const std::string& key) : formula(keys.field(key)), place(keys.place(key)) {}

    config::Formula formula;
    std::string place;
};

struct Source {
    enum class Kind : std::uint8_t { particles, momentum, heat };

    config::Section keys;
    Kind kind;
    std::vector<int> species;
    Profile shape;
    config::Formula rate;
    config::Formula factor;
    double rate_unit;
};

/// As a bound that values must lie above, it lets zero pass.
inline constexpr double below_zero = -1e-300;

/// The neutrals.
struct Gas {
    Profile density;
    std::optional<Profile> temperature{};  // none for the ions'
    std::optional<Profile> puff{};
    std::optional<Profile> puff_shape{};
    double puff_unit = 1;
    GasView view{};
};

struct Model {
    enum class Splitting : std::uint8_t { automatic, never, always };

    static std::vector<config::Key> keys();
    Model(config::Case& settings, const Geometry& geometry, const Survey& survey);
    int index_of(const std::string& name) const;
    /// As [block][species].
    std::vector<VelocityGrid> grids() const;
    /// Whether the collisions diffuse in velocity, which can make them stiff.
    bool has_diffusive_collisions() const { return coefficients.collisions >= Collisions::lbd; }
    bool has_landau_form() const { return coefficients.collisions >= Collisions::lorentz; }

    std::vector<Species> species;
    std::vector<Source> sources;
    std::optional<Gas> gas;
    int v_points = 0;  // as f is stored; see `PhaseView`
    int mu_points = 0;
    Spectrum spectrum;  // without its ladders
    Coefficients coefficients;

    bool solves_potential;
    bool flutter = false;
    bool solves_b = false;
    bool nonlinear_polarisation;
    bool steady_background;
    std::optional<Profile> boltzmann_temperature;
    std::optional<Profile> applied_potential;
    std::optional<Profile> applied_a;
    Splitting splitting = Splitting::never;
    bool zero_gradient = false;
    double cfl;
    double tolerance = 0;
    int most_iterations = 0;

private:
    void read_species(config::Case& settings, const Geometry& geometry, const Survey& survey);
    void read_fields(config::Case& settings);
    void read_collisions(config::Case& settings);
    void read_sources(config::Case& settings);
    void read_gas(config::Case& settings, const Geometry& geometry);
    void read_damping(config::Case& settings, const Geometry& geometry);
};

}  // namespace flumen::gk
