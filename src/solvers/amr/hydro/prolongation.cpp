#include "solvers/amr/hydro/prolongation.hpp"

#include "solvers/amr/hydro/splitting.hpp"
#include "solvers/amr/mesh/shell.hpp"
#include "solvers/amr/mhd/split_faces.hpp"

namespace flumen::amr {
namespace {

FLUMEN_INLINE Conserved child_state(const Conserved& parent, const Vec<Real3, field::gas_count>& steps, int child) {
    Conserved u;
    FLUMEN_UNROLL
    for (int n = 0; n < field::gas_count; ++n) u[n] = parent[n] + change_to(child, steps[n]);
    return u;
}

FLUMEN_INLINE bool is_physical(const Conserved& u, bool dual_energy) {
    return u[0] > 0 && (dual_energy || 2 * u[0] * u[4] > (1 + 1e-12) * (u[1] * u[1] + u[2] * u[2] + u[3] * u[3]));
}

/// The children's mass fractions stay within those of the parent and its neighbours.
template <int children, class Density>
FLUMEN_KERNEL void split_scalar(const CoarseCell& coarse, const GasView& gas, int scalar, const Real3& density_step,
                                const Density& density_of) {
    const auto fraction = [&](int cell) { return gas.fields(scalar, cell) / gas.fields(field::density, cell); };
    const double density = gas.fields(field::density, coarse.index);
    const double centre = fraction(coarse.index);
    Real3 step{};
    double least = centre;
    double most = centre;
    double excess = 0;  // of the mass-weighted mean of the changes
    double reach = 0;
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const double below = fraction(coarse.below[axis]);
        const double above = fraction(coarse.above[axis]);
        step[axis] = limited_step(below, centre, above);
        least = smaller(least, smaller(below, above));
        most = larger(most, larger(below, above));
        excess += step[axis] * density_step[axis] / density;
        reach += std::fabs(step[axis]);
    }
    reach += std::fabs(excess);
    const double room = 0.999 * smaller(most - centre, centre - least);  // short of the bound, which may be zero
    const double scale = reach > room ? room / reach : 1;
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child)
        coarse.child(scalar, child) = density_of(child) * (centre + scale * (change_to(child, step) - excess));
}

/// In cold, fast gas, separate slopes of E and the momentum leave errors in the children's heat that dwarf it, and dual
/// energy would trust those that are positive. This moves E among them until their pressure has its own slopes.
template <int children>
FLUMEN_KERNEL void even_out_heat(const CoarseCell& coarse, const GasView& gas, const Vec<double, children>& pressure) {
    const auto from_energy = [&](int cell) { return gas.gas.to_primitive(gas.conserved(cell)).pressure(); };
    Real3 steps{};
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis)
        steps[axis] =
            limited_step(from_energy(coarse.below[axis]), from_energy(coarse.index), from_energy(coarse.above[axis]));
    double mean = 0;
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child) mean += pressure[child] / children;
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child)
        coarse.child(field::energy, child) +=
            (mean + change_to(child, steps) - pressure[child]) * gas.gas.energy_per_pressure;
}

template <int dimensions>
void prolong_in(const CubeJob& job, const GasView& gas) {
    foreach_coarse_cell("halo.prolong", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
        constexpr int children = 1 << dimensions;
        Conserved parent;
        Vec<Real3, field::gas_count> steps{};
        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) {
            parent[n] = gas.fields(n, coarse.index);
            FLUMEN_UNROLL
            for (int axis = 0; axis < dimensions; ++axis)
                steps[n][axis] =
                    limited_step(gas.fields(n, coarse.below[axis]), parent[n], gas.fields(n, coarse.above[axis]));
        }

        bool physical = true;
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child)
            physical = physical && is_physical(child_state(parent, steps, child), false);
        if (!physical) steps = {};

        FLUMEN_UNROLL
        for (int n = 0; n < field::gas_count; ++n) {
            FLUMEN_UNROLL
            for (int child = 0; child < children; child += 2)
                coarse.set_pair(n, child, parent[n] + change_to(child, steps[n]),
                                parent[n] + change_to(child + 1, steps[n]));
        }
        for (int scalar = field::gas_count; scalar < gas.fields.count; ++scalar)
            split_scalar<children>(coarse, gas, scalar, steps[0],
                                   [&](int child) { return parent[0] + change_to(child, steps[0]); });
    });
}

/// The mean of the changes from a parent to its children, which only in a shell is not zero.
template <int children>
FLUMEN_INLINE double mean_change(const Vec<double, children>& shares, const Real3& steps) {
    double mean = 0;
    FLUMEN_UNROLL
    for (int child = 0; child < children; ++child) mean += shares[child] * change_to(child, steps);
    return mean;
}

/// Sets the children's B, and gives their magnetic energies.
template <int dimensions>
FLUMEN_KERNEL Vec<double, 1 << dimensions> split_field(const CoarseCell& coarse, const GasView& gas,
                                                       const Registers& fine_faces,
                                                       const Vec<double, 1 << dimensions>& shares) {
    constexpr int children = 1 << dimensions;
    Vec<double, children> energy{};
    const bool on_faces = gas.magnetism == Magnetism::faces;
    if (on_faces) split_faces<dimensions>(coarse, gas, fine_faces, energy);
    for (int n = field::magnetic + (on_faces ? dimensions : 0); n < (on_faces ? field::cleaning : gas.flow_count);
         ++n) {
        const Real3 steps = limited_steps(coarse, gas.fields, n);
        const double centre =
            gas.fields(n, coarse.index) - (coarse.job.mesh.geometry.is_shell ? mean_change(shares, steps) : 0);
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child) {
            const double value = coarse.child(n, child) = centre + change_to(child, steps);
            if (n != field::cleaning) energy[child] += 0.5 * value * value;
        }
    }
    return energy;
}

/// With a background, a magnetic field or dual energy. The slopes are those of the gas's own deviation.
template <int dimensions>
void prolong_deviation(const CubeJob& job, const GasView& gas, bool has_background, const Registers& fine_faces,
                       const Unpaid& unpaid) {
    foreach_coarse_cell("halo.prolong", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
        constexpr int children = 1 << dimensions;
        const BlockKey key = job.mesh.leaves[coarse.cube.source].key;
        const Int3 at =
            job.mesh.geometry.in_domain(key, {coarse.cube.from[0], coarse.cube.from[1], coarse.cube.from[2]});
        const auto add_background = [&](Conserved u, double sign, int level, const Int3& place) {
            if (!has_background) return u;
            const Stratum stratum = gas.strata.at(job.mesh.geometry, level, place);
            u[field::density] += sign * stratum.density;
            u[field::energy] += sign * stratum.pressure * gas.gas.energy_per_pressure;
            return u;
        };
        const Conserved parent = gas.conserved(coarse.index);
        Conserved deviation = add_background(parent, -1, key.level, at);
        Vec<Real3, field::gas_count> steps{};
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis) {
            const auto beside = [&](int cell, int side) {
                Int3 place = at;
                place[axis] += side;
                return add_background(gas.conserved(cell), -1, key.level, place);
            };
            const Conserved below = beside(coarse.below[axis], -1);
            const Conserved above = beside(coarse.above[axis], 1);
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n) steps[n][axis] = limited_step(below[n], deviation[n], above[n]);
        }

        const BlockKey origin{{}, key.level};
        const auto shares = child_shares<children>(job.mesh.geometry, origin, at, false);
        if (job.mesh.geometry.is_shell) {
            const auto levered = child_shares<children>(job.mesh.geometry, origin, at, true);
            FLUMEN_UNROLL
            for (int n = 0; n < field::gas_count; ++n)
                deviation[n] -= mean_change(n == field::momentum + 2 ? levered : shares, steps[n]);
        }

        // Finer structure holds more magnetic energy. The gas pays for it, if it can spare that much.
        const auto magnetic = split_field<dimensions>(coarse, gas, fine_faces, shares);
        double owed = -gas.magnetic_energy(coarse.index);
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child) owed += magnetic[child] * shares[child];
        const double heat = gas.gas.to_primitive(parent).pressure() * gas.gas.energy_per_pressure;
        if (!gas.dual_energy && owed > 0.9 * heat) {
            unpaid.add((owed - 0.9 * heat) * volume_of(job.mesh.geometry, origin, at), coarse.cube.source);
            owed = 0.9 * heat;
        }

        Vec<double, children> density;
        Vec<double, children> pressure;
        bool physical = true;
        for (int attempt = 0; attempt == 0 || (attempt == 1 && !physical); ++attempt) {
            FLUMEN_UNROLL
            for (int child = 0; child < children; ++child) {
                Conserved u = attempt == 1 ? parent
                                           : add_background(child_state(deviation, steps, child), 1, key.level + 1,
                                                            {2 * at[0] + (child & 1), 2 * at[1] + (child >> 1 & 1),
                                                             2 * at[2] + (child >> 2)});
                u[field::energy] -= owed;
                physical = physical && is_physical(u, gas.dual_energy);
                pressure[child] = gas.gas.to_primitive(u).pressure();
                u[field::energy] += magnetic[child];
                density[child] = u[field::density];
                FLUMEN_UNROLL
                for (int n = 0; n < field::gas_count; ++n) coarse.child(n, child) = u[n];
            }
        }
        if (gas.flow_count == gas.fields.count) return;
        if (gas.dual_energy && !has_background) even_out_heat(coarse, gas, pressure);

        Real3 density_step{};
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child) {
            FLUMEN_UNROLL
            for (int axis = 0; axis < dimensions; ++axis)
                density_step[axis] += ((child >> axis & 1) != 0 ? density[child] : -density[child]) / children;
        }
        for (int scalar = gas.flow_count; scalar < gas.fields.count; ++scalar)
            split_scalar<children>(coarse, gas, scalar, density_step, [&](int child) { return density[child]; });
        // The background is in balance only with the pressure that E gives.
        if (!has_background || !gas.entropy_follows_energy(coarse.index)) return;
        const double least = 0.1 * heat * gas.gas.gamma_less_one;
        FLUMEN_UNROLL
        for (int child = 0; child < children; ++child)
            if (pressure[child] > least)
                coarse.child(gas.flow_count, child) = gas.gas.entropy(density[child], pressure[child]);
    });
}

}  // namespace

void prolong_gas(const CubeJob& job, const GasView& gas, bool has_background, const Registers& fine_faces,
                 const Unpaid& unpaid) {
    const bool is_3d = job.mesh.geometry.dimensions == 3;
    if (!has_background && !gas.has_field() && !gas.dual_energy && !job.mesh.geometry.is_shell)
        return (is_3d ? prolong_in<3> : prolong_in<2>)(job, gas);
    (is_3d ? prolong_deviation<3> : prolong_deviation<2>)(job, gas, has_background, fine_faces, unpaid);
}

void prolong_within_bounds(const CubeJob& job) {
    foreach_coarse_cell("halo.split", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
        for (int n = 0; n < job.fields.count; ++n) {
            const Real3 steps = limited_steps(coarse, job.fields, n);
            const double centre = job.fields(n, coarse.index);
            double rise = 0;
            double fall = 0;
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const double below = job.fields(n, coarse.below[axis]) - centre;
                const double above = job.fields(n, coarse.above[axis]) - centre;
                rise = larger(rise, larger(below, above));
                fall = larger(fall, -smaller(below, above));
            }
            const double reach = std::fabs(steps[0]) + std::fabs(steps[1]) + std::fabs(steps[2]);
            const double room = 0.999 * smaller(rise, fall);
            const double scale = reach > room ? room / reach : 1;
            for (int child = 0; child < job.mesh.geometry.children(); child += 2)
                coarse.set_pair(n, child, centre + scale * change_to(child, steps),
                                centre + scale * change_to(child + 1, steps));
        }
    });
}

Registers load_fine_faces(Mesh& mesh, const GasView& gas, exec::Array<double>& storage) {
    const Registers registers = mesh.jumps().registers(storage, 1);
    const MeshView view = mesh.view();
    const int shift = view.geometry.block_shift * (view.geometry.dimensions - 1);
    const std::int64_t count = std::int64_t{registers.own_count - registers.coarse_count} << shift;
    exec::for_each("halo.fine_faces", count, [=] FLUMEN_DEVICE(std::int64_t item) {
        const int number = registers.coarse_count + static_cast<int>(item >> shift);
        const int place = static_cast<int>(item) & (view.geometry.face_cells() - 1);
        const int face = registers.faces[number] % face_count;
        registers(number, 0, place) =
            gas.fields(face % 2 == 0 ? field::magnetic + face / 2 : gas.upper_face(face / 2),
                       view.cell(registers.faces[number] / face_count, cell_on_face(view.geometry, face, place)));
    });
    mesh.jumps().exchange(registers);
    return registers;
}

}  // namespace flumen::amr
