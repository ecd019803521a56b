// The coefficients of [diffusion], and what it does at walls.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "exec/formula_set.hpp"
#include "solvers/amr/hydro/halos.hpp"

namespace flumen::amr {

namespace process {
enum : std::uint8_t { conduction, viscosity, resistivity, count };
}

/// Which of them.
using Processes = Vec<bool, process::count>;

struct DiffusionWall {
    enum class Heat : std::uint8_t { insulated, temperature, flux };

    Heat heat = Heat::insulated;
    int formula = -1;  // of that temperature, or of the flux into the domain
    bool mirrors = false;
    bool no_slip = false;
    bool keeps_field_normal = false;

    // Whether a component, along the wall or normal to it, is zero there. For E an open wall is a perfect conductor.
    FLUMEN_INLINE bool stops_flow(bool is_normal) const { return mirrors && (is_normal || no_slip); }
    FLUMEN_INLINE bool stops_field(bool is_normal) const { return mirrors && is_normal != keeps_field_normal; }
    FLUMEN_INLINE bool shorts_electric_field(bool is_normal) const { return is_normal == keeps_field_normal; }
};

struct TransportView {
    exec::FormulaView formulas;  // first the coefficients, by process
    Vec<DiffusionWall, face_count> walls;

    /// What a wall imposes beside the cell `at`.
    FLUMEN_INLINE double wall_value(const Geometry& geometry, const BlockKey& key, const Int3& at, int face,
                                    double time) const {
        const Real3 x = geometry.position(key, at);
        Vec<double, 4> variables{x[0], x[1], x[2], time};
        variables[face / 2] = face % 2 == 0 ? geometry.lower[face / 2] : geometry.upper(face / 2);
        return formulas(walls[face].formula, variables.items);
    }
};

class Transport {
public:
    Transport(config::Case& settings, const GasModel& model, const GasHalos& halos);

    const Processes& processes() const { return processes_; }
    bool any() const { return processes_[0] || processes_[1] || processes_[2]; }
    bool varies(int which) const { return coefficients_[which].variables_used() > 0; }
    /// Zero for one that varies.
    double constant(int which) const { return varies(which) ? 0 : coefficients_[which](); }
    /// Whether the conductivity depends on the gas.
    bool is_nonlinear() const { return is_nonlinear_; }
    bool has_wall(DiffusionWall::Heat heat) const;
    const std::string& place(int which) const { return places_[which]; }

    TransportView view() const { return {formulas_.view(), walls_}; }

    static std::vector<config::Key> keys();

private:
    void read_wall(const config::Section& entry, DiffusionWall& wall);

    Processes processes_{};
    std::array<config::Formula, process::count> coefficients_;
    std::array<std::string, process::count> places_;
    exec::FormulaSet formulas_;
    Vec<DiffusionWall, face_count> walls_{};
    bool is_nonlinear_ = false;
};

}  // namespace flumen::amr
