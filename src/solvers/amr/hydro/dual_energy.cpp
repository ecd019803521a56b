#include "solvers/amr/hydro/dual_energy.hpp"

#include "solvers/amr/mesh/foreach_patch.hpp"

namespace flumen::amr {

void reconcile_entropy(const Mesh& mesh, const Attempt& attempt) {
    constexpr double least_thermal_share = 1e-3;
    const GasView before = attempt.before;
    const GasView after = attempt.after;
    foreach_patch("hydro.dual_energy", mesh, {.halo = 1, .temporaries = 3}, [=] FLUMEN_DEVICE(const Patch& patch) {
        if (attempt.only_where != nullptr && attempt.only_where[patch.leaf] == 0) return;
        const Vec<double*, 3> velocity{patch.temporary(0), patch.temporary(1), patch.temporary(2)};
        patch.foreach_cell(1, [&](int p, int cell) {
            const double inverse = exec::reciprocal(before.fields(field::density, cell));
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis)
                velocity[axis][p] = before.fields(field::momentum + axis, cell) * inverse;
        });

        const Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);
        double rate = 0;
        patch.foreach_cell(0, [&](int p, int cell) {
            double jump_squared = 0;
            FLUMEN_UNROLL
            for (int face = 0; face < face_count; ++face) {
                const int q = p + (face % 2 == 0 ? -1 : 1) * patch.stride(face / 2);
                const Real3 jump{velocity[0][q] - velocity[0][p], velocity[1][q] - velocity[1][p],
                                 velocity[2][q] - velocity[2][p]};
                jump_squared = larger(jump_squared, jump[0] * jump[0] + jump[1] * jump[1] + jump[2] * jump[2]);
            }
            const Conserved u = after.conserved(cell);
            Primitive w = after.gas.to_primitive(u);
            const double thermal = w.pressure() * after.gas.energy_per_pressure;
            const bool trusted = thermal >= least_thermal_share * after.fields(field::energy, cell) &&
                                 thermal >= 0.25 * w.density() * jump_squared;

            double& entropy = after.fields(after.flow_count, cell);
            const double pressure_per_entropy = after.gas.pressure_from_entropy(w.density(), 1);
            if (trusted && thermal > 0)
                entropy = w.pressure() / pressure_per_entropy;
            else if (!(entropy > 0))  // a cell that has nearly emptied stays on its adiabat
                entropy = before.fields(after.flow_count, cell) / before.fields(field::density, cell) * w.density();
            w[4] = entropy * pressure_per_entropy;
            rate = larger(rate, after.signal_rate(cell, w, inverse_spacing));
        });
        patch.team.merge_max(attempt.rates + patch.leaf, rate);
    });
}

}  // namespace flumen::amr
