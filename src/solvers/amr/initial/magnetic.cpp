#include "solvers/amr/initial/magnetic.hpp"

#include "solvers/amr/mesh/edges.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {
namespace {

/// Of a point that lies on the lower side of a cell along the axes in `sides`, and at its centre along the others.
/// Cells that share the point get the same bits.
FLUMEN_KERNEL Vec<double, 4> variables_at(const Geometry& geometry, const BlockKey& key, const Int3& at, int sides) {
    const Int3 cell = geometry.in_domain(key, at);
    Vec<double, 4> variables{0, 0, 0, geometry.cell_size(geometry.levels)};
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis)
        if (axis < geometry.dimensions)
            variables[axis] = geometry.lower[axis] +
                              (cell[axis] + ((sides >> axis & 1) != 0 ? 0 : 0.5)) * geometry.spacing(key.level, axis);
    return variables;
}

}  // namespace

std::vector<config::Key> InitialField::keys() {
    const auto vector = [](const char* path, const char* help, const char* unit) {
        return config::Key{.path = path,
                           .type = config::Type::field,
                           .help = help,
                           .unit = unit,
                           .shape = config::Shape::list,
                           .variables = {"x", "y", "z", "finest_cell_size"},
                           .fixed = true};
    };
    return {
        vector("initial.magnetic_field",
               "B along each axis, with a pressure of B^2/2. For constrained transport it must have no divergence "
               "on the grid, as a uniform one does.",
               magnetic_unit),
        vector("initial.vector_potential", "Three components, whose curl is added to B; periodic where the mesh is.",
               "mass^0.5 length^0.5/time")};
}

InitialField::InitialField(const config::Section& initial, const GasModel& model) : model_(model) {
    if (!model.has_field()) return;
    place_ = initial.place(initial.has("vector_potential") ? "vector_potential" : "magnetic_field");
    initial.set_default("magnetic_field", "[0, 0, 0]");
    for (const auto& part : model.read_vector(initial, "magnetic_field", config::Formula(0))) field_.add(part);
    if (!initial.has("vector_potential")) return;
    for (const auto& part : initial.fields("vector_potential")) potential_.add(part);
    if (potential_.count() != 3) initial.refuse("vector_potential", "needs three entries, also in 2D");
}

void InitialField::set(const Mesh& mesh, const GasView& gas) const {
    if (!model_.has_field()) return;
    const Geometry geometry = mesh.geometry();
    const bool has_potential = potential_.count() > 0;
    exec::FieldSet curl(std::vector<exec::FieldInfo>(has_potential ? face_count : 0));
    exec::Array<double> skins;
    if (has_potential) mesh.fit(curl);
    const FaceFields faces{curl.view(), 0, geometry.dimensions};
    if (has_potential) {
        const exec::FormulaView potential = potential_.view();
        set_to_curl("initial.curl", mesh, {make_skins(mesh, skins), faces, 1}, 3,
                    [=] FLUMEN_DEVICE(int /*leaf*/, const BlockKey& key, int axis, const Int3& at) {
                        return potential(axis, variables_at(geometry, key, at, ~(1 << axis)).items);
                    });
    }

    const exec::FormulaView given = field_.view();
    const FoundCell bad = find_cell("initial.magnetic", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const auto from_potential = [&](int axis, int side) {
            return has_potential ? faces(axis, side, cell.index) : 0;
        };
        if (gas.magnetism == Magnetism::cleaned) gas.fields(field::cleaning, cell.index) = 0;
        for (int axis = 0; axis < 3; ++axis) {
            Int3 at = cell.at();
            const auto formula = [&](int sides) {
                return given(axis, variables_at(geometry, cell.key, at, sides).items);
            };
            if (gas.upper_face(axis) == field::magnetic + axis) {
                gas.fields(field::magnetic + axis, cell.index) =
                    formula(0) + 0.5 * (from_potential(axis, 0) + from_potential(axis, 1));
                continue;
            }
            gas.fields(field::magnetic + axis, cell.index) = formula(1 << axis) + from_potential(axis, 0);
            ++at[axis];
            gas.fields(gas.upper_face(axis), cell.index) = formula(1 << axis) + from_potential(axis, 1);
        }
        return !(gas.magnetic_energy(cell.index) < exec::infinity);
    });
    mesh.ranks().together([&] {
        if (bad.index >= 0)
            throw InputError("{} gives a field that is not finite at {}", place_,
                             format_point(bad.position, geometry.dimensions));
    });
}

}  // namespace flumen::amr
