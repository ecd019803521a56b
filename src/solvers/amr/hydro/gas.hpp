// The state of the whole mesh, as kernels see it.
#pragma once

#include "exec/field_set.hpp"
#include "solvers/amr/gravity/strata.hpp"
#include "solvers/amr/mhd/plasma.hpp"

namespace flumen::amr {

/// How B is held: on the faces of each cell (see mesh/edges.hpp), or at its centre, with the cleaning potential ψ.
enum class Magnetism : std::uint8_t { none, faces, cleaned };

/// The fields of the gas and of B.
FLUMEN_INLINE constexpr int flow_fields(Magnetism magnetism, int dimensions) {
    if (magnetism == Magnetism::none) return field::gas_count;
    return field::magnetic + 3 + (magnetism == Magnetism::faces ? dimensions : 1);
}

/// With dual energy the pressure comes after the update, from the entropy, so only the density can fail.
FLUMEN_INLINE double rate_without_pressure(const Conserved& u) {
    return (static_cast<int>(u[field::density] > 0) & static_cast<int>(std::fabs(u[field::energy]) < exec::infinity)) !=
                   0
               ? 0
               : exec::infinity;
}

struct GasView {
    exec::FieldView fields;
    IdealGas gas;
    bool dual_energy;
    Magnetism magnetism = Magnetism::none;
    int flow_count = field::gas_count;  // and so the place of the entropy
    Strata strata{};
    exec::FieldView own{};  // the fields of sources

    /// False in a run of particles alone.
    FLUMEN_INLINE bool exists() const { return fields.count > 0; }
    FLUMEN_INLINE int first_scalar() const { return flow_count + static_cast<int>(dual_energy); }
    FLUMEN_INLINE bool has_field() const { return magnetism != Magnetism::none; }

    /// The field that holds B on the upper faces along an axis; the same as for the lower where there is only one.
    FLUMEN_INLINE int upper_face(int axis) const {
        const int upper = field::magnetic + 3 + axis;
        return magnetism == Magnetism::faces && upper < flow_count ? upper : field::magnetic + axis;
    }

    /// At the centre of the cell.
    FLUMEN_INLINE Real3 magnetic(int cell) const {
        if (!has_field()) return {};
        const auto mean = [&](int axis) {
            return 0.5 * (fields(field::magnetic + axis, cell) + fields(upper_face(axis), cell));
        };
        return {mean(0), mean(1), mean(2)};
    }
    FLUMEN_INLINE double magnetic_energy(int cell) const { return 0.5 * squared(magnetic(cell)); }

    /// Of the gas alone: the stored energy includes the magnetic, and this does not.
    FLUMEN_INLINE Conserved conserved(int cell) const {
        return {fields(0, cell), fields(1, cell), fields(2, cell), fields(3, cell),
                fields(4, cell) - magnetic_energy(cell)};
    }

    /// With dual energy the entropy always gives the pressure: each step ends by resetting it where E is the better.
    FLUMEN_INLINE Primitive primitive(int cell) const {
        Primitive w = gas.to_primitive(conserved(cell));
        if (dual_energy) w[4] = gas.pressure_from_entropy(w.density(), fields(flow_count, cell));
        return w;
    }

    /// With dual energy: whether the entropy was last reset from E.
    FLUMEN_INLINE bool entropy_follows_energy(int cell) const {
        return dual_energy &&
               std::fabs(gas.to_primitive(conserved(cell)).pressure() / primitive(cell).pressure() - 1) < 1e-10;
    }

    /// Leaves B and the passive scalars alone.
    FLUMEN_INLINE void set(int cell, const Primitive& w) const {
        Conserved u = gas.to_conserved(w);
        u[field::energy] += magnetic_energy(cell);
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) fields(n, cell) = u[n];
        if (dual_energy) fields(flow_count, cell) = gas.entropy(w.density(), w.pressure());
    }

    /// Changes the pressure at fixed density, velocity and B, and returns the energy that this adds to a unit volume.
    FLUMEN_INLINE double add_pressure(int cell, const Primitive& w, double gain) const {
        fields(field::energy, cell) += gain * gas.energy_per_pressure;
        if (dual_energy) fields(flow_count, cell) *= 1 + gain / w.pressure();
        return gain * gas.energy_per_pressure;
    }

    /// Of the gas `w` in the field of that cell.
    FLUMEN_INLINE double signal_rate(int cell, const Primitive& w, const Real3& inverse_spacing) const {
        return has_field() ? amr::signal_rate(gas, w, magnetic(cell), inverse_spacing)
                           : gas.signal_rate(w, inverse_spacing);
    }

    /// The signal rate of a cell that has just been updated; infinite if the update must be redone.
    FLUMEN_INLINE double rate_after(int cell, const Real3& inverse_spacing) const {
        const Conserved u = conserved(cell);
        return dual_energy ? rate_without_pressure(u) : signal_rate(cell, gas.to_primitive(u), inverse_spacing);
    }

    FLUMEN_INLINE int first_shown_scalar() const { return field::gas_count + (has_field() ? 3 : 0); }
    FLUMEN_INLINE int first_shown_own() const { return first_shown_scalar() + fields.count - first_scalar(); }

    /// The fields that users see: the primitives, B, the mass fraction of each scalar, and those of sources.
    FLUMEN_INLINE double shown(int number, int cell) const {
        if (number >= first_shown_own()) return own(number - first_shown_own(), cell);
        if (number >= first_shown_scalar())
            return fields(first_scalar() + number - first_shown_scalar(), cell) / fields(field::density, cell);
        if (number >= field::magnetic)
            return 0.5 * (fields(number, cell) + fields(upper_face(number - field::magnetic), cell));
        if (number == 0) return fields(field::density, cell);
        return number == 4 ? primitive(cell).pressure() : fields(number, cell) / fields(field::density, cell);
    }
};

}  // namespace flumen::amr
