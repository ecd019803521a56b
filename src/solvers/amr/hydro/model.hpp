// What the gas is made of: its equation of state and its list of fields.
#pragma once

#include <string>
#include <vector>

#include "config/case.hpp"
#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/geometry.hpp"

namespace flumen::amr {

struct GasModel {
    GasModel(config::Case& settings, int dimensions);

    int dimensions;
    IdealGas gas;
    bool dual_energy;
    std::vector<std::string> scalars;

    std::vector<exec::FieldInfo> conserved_fields() const;
    /// In the order of `GasView::shown`.
    std::vector<exec::FieldInfo> shown_fields() const;
    GasView view(exec::FieldView fields) const { return {fields, gas, dual_energy}; }
    GasView view(const exec::FieldSet& fields) const { return view(fields.view()); }

    /// One formula an axis. A 2D case may leave out the third, which then is `along_z`.
    std::vector<config::Formula> read_velocity(const config::Section& section, const config::Formula& along_z) const;

    static std::vector<config::Key> keys();
};

/// The variables of a formula that may depend on the gas where it is evaluated.
std::vector<std::string> local_variable_names();

/// The first so many of them depend on the cell alone.
inline constexpr int fixed_local_variables = 4;

using LocalVariables = Vec<double, 10>;

FLUMEN_INLINE LocalVariables local_variables(const Geometry& geometry, const BlockKey& key, const Int3& at, double time,
                                             const Primitive& w) {
    const Real3 position = geometry.position(key, at);
    return {position[0], position[1], position[2], geometry.cell_size(key.level), time, w[0], w[1], w[2], w[3], w[4]};
}

/// Likewise for an initial field.
std::vector<std::string> initial_variable_names();

FLUMEN_INLINE Vec<double, 4> initial_variables(const Geometry& geometry, const Real3& position) {
    return {position[0], position[1], position[2], geometry.cell_size(geometry.levels)};
}

}  // namespace flumen::amr
