// What the gas is made of: its equation of state and its list of fields.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "config/case.hpp"
#include "solvers/amr/cosmology/expansion.hpp"
#include "solvers/amr/gravity/gravity.hpp"
#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

inline constexpr const char* magnetic_unit = "mass^0.5/(length^0.5 time)";

std::vector<exec::FieldInfo> flow_field_list(Magnetism magnetism, int dimensions);

class Particles;

struct GasModel {
    GasModel(config::Case& settings, const Geometry& geometry);

    int dimensions;
    bool is_shell;
    bool has_gas;
    std::optional<Expansion> cosmology;
    IdealGas gas;
    bool dual_energy;
    Magnetism magnetism = Magnetism::none;
    Gravity gravity;
    std::vector<std::string> scalars;  // with radiation, the last is the ionised fraction
    bool has_radiation;
    double hydrogen_fraction = 1;             // by mass; the rest is neutral helium
    std::vector<exec::FieldInfo> own_fields;  // of sources
    const exec::FieldSet* own_values = nullptr;
    const Particles* particles = nullptr;
    int particle_density = -1;  // among the own fields

    int flow_count() const { return flow_fields(magnetism, dimensions); }
    /// Atoms, over the mass of the gas in those of hydrogen.
    double atoms_per_mass() const { return 0.25 + 0.75 * hydrogen_fraction; }
    bool has_field() const { return magnetism != Magnetism::none; }
    /// With neither gravity nor a magnetic field.
    bool is_plain() const { return !has_field() && !gravity.exists(); }

    std::vector<exec::FieldInfo> conserved_fields() const;
    /// In the order of `GasView::shown`.
    std::vector<exec::FieldInfo> shown_fields() const;
    bool has_name(const std::string& name) const;
    GasView view(exec::FieldView fields) const {
        return {fields,
                gas,
                dual_energy,
                magnetism,
                flow_count(),
                gravity.view(),
                own_values != nullptr ? own_values->view() : exec::FieldView{}};
    }
    GasView view(const exec::FieldSet& fields) const { return view(fields.view()); }

    /// One formula an axis. A 2D case may leave out the third, which then is `along_z`.
    std::vector<config::Formula> read_vector(const config::Section& section, const std::string& key,
                                             const config::Formula& along_z) const;

    /// Where the first value of each scalar is given.
    std::vector<std::pair<config::Section, std::string>> initial_scalars(config::Case& settings) const;

    static std::vector<config::Key> keys();
};

/// The variables of a formula that may depend on the gas where it is evaluated.
std::vector<std::string> local_variable_names();

/// The first so many of them depend on the cell alone.
inline constexpr int fixed_local_variables = 4;

using LocalVariables = Vec<double, 14>;

/// At a place `at` of a block, with the gas of the cell `index`.
FLUMEN_INLINE LocalVariables local_variables(const Geometry& geometry, const BlockKey& key, const Int3& at, double time,
                                             const GasView& gas, int index) {
    const Real3 x = geometry.position(key, at);
    const Primitive w = gas.exists() ? gas.primitive(index) : Primitive{};
    const Real3 b = gas.magnetic(index);
    return {x[0], x[1], x[2], geometry.cell_size(key.level), time, w[0], w[1], w[2], w[3], w[4], w[4] / w[0],
            b[0], b[1], b[2]};
}

inline constexpr int pressure_variable = 9;
inline constexpr int temperature_variable = 10;

/// Likewise for an initial field. Those of B lack the last two, which are the background's.
std::vector<std::string> initial_variable_names();

FLUMEN_INLINE Vec<double, 6> initial_variables(const Geometry& geometry, const Strata& strata, const BlockKey& key,
                                               const Int3& at) {
    const Real3 x = geometry.position(key, at);
    const Stratum stratum = strata.exist() ? strata.at(geometry, key, at) : Stratum{};
    return {x[0], x[1], x[2], geometry.cell_size(geometry.levels), stratum.density, stratum.pressure};
}

}  // namespace flumen::amr
