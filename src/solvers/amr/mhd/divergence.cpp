#include "solvers/amr/mhd/divergence.hpp"

#include "exec/algorithms.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {
namespace {

FLUMEN_KERNEL double divergence_at(const Cell& cell, const GasView& gas, const Vec<Fold, face_count>& folds) {
    const Geometry& geometry = cell.mesh.geometry;
    const double size = geometry.cell_size(0);
    const auto of_faces = [&](int index) {
        double sum = 0;
        for (int axis = 0; axis < geometry.dimensions; ++axis)
            sum += (gas.fields(gas.upper_face(axis), index) - gas.fields(field::magnetic + axis, index)) *
                   geometry.inverse_base_spacing[axis];
        return size * std::fabs(sum);
    };
    const Int3 at = cell.at();
    double worst = of_faces(cell.index);
    const Real3 inverse = cell.inverse_lengths();
    double central = 0;
    if (geometry.is_shell) {
        const ShellCell shell(geometry, cell.key, at);
        central = shell.inverse_radius() *
                  (2 * gas.magnetic(cell.index)[0] + shell.cotangent() * gas.magnetic(cell.index)[1]);
    }
    FLUMEN_UNROLL
    for (int face = 0; face < face_count; ++face) {
        const int axis = face / 2;
        if (axis == geometry.dimensions) continue;
        const Int3 step = offset_of(direction_of_face(face));
        const int other = cell.neighbor(step[0], step[1], step[2]);
        central += 0.5 * step[axis] * gas.fields(field::magnetic + axis, other) * inverse[axis];
        const int direction = cell.mesh.direction_to(at[0] + step[0], at[1] + step[1], at[2] + step[2]);
        if (cell.mesh.beside[cell.leaf * direction_count + direction] == Beside::wall && folds[face] != Fold::mirror)
            continue;
        const double gap = gas.fields(gas.upper_face(axis), face % 2 == 0 ? other : cell.index) -
                           gas.fields(field::magnetic + axis, face % 2 == 0 ? cell.index : other);
        worst = larger(worst, larger(std::fabs(gap), direction == no_direction ? 0 : of_faces(other)));
    }
    return gas.magnetism == Magnetism::faces ? worst : longest_edge(geometry, cell.key, at) * std::fabs(central);
}

}  // namespace

double relative_divergence(Mesh& mesh, const exec::FieldSet& state, const GasModel& model, const GasHalos& halos,
                           double time) {
    mesh.fill_halos(state, {.rules = halos, .time = time});
    const GasView gas = model.view(state);
    const auto folds = halos.folds();
    static exec::Array<double> of_leaves;
    const auto largest = [&](const auto& value) {
        of_leaves.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
        raise_to_largest("series.divergence", mesh, of_leaves.data(), value);
        return mesh.ranks().max(exec::largest(of_leaves));
    };
    const double energy = largest([=] FLUMEN_DEVICE(const Cell& cell) { return gas.magnetic_energy(cell.index); });
    if (energy == 0) return 0;
    return largest([=] FLUMEN_DEVICE(const Cell& cell) { return divergence_at(cell, gas, folds); }) /
           std::sqrt(2 * energy);
}

}  // namespace flumen::amr
