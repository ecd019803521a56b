#include "solvers/amr/initial/inherited.hpp"

#include <algorithm>

#include "solvers/amr/initial/resample.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"

namespace flumen::amr {

Inherited::Inherited(const io::CheckpointReader& parent, const Geometry& geometry, const GasModel& model,
                     const InitialState& own)
    : stored_(parent), parent_gas_(parent.number("hydro.gamma")), model_(model), own_(own) {
    const Geometry& old = stored_.geometry();
    if (stored_.has_field("upper_face_x")) parent_magnetism_ = Magnetism::faces;
    if (stored_.has_field("cleaning_potential")) parent_magnetism_ = Magnetism::cleaned;
    if (parent_magnetism_ != Magnetism::none && !model.has_field())
        throw InputError(
            "{}: has a magnetic field, and the case has none; give it initial.magnetic_field, whose values the "
            "parent's replace",
            parent.path().string());
    if (parent_magnetism_ != Magnetism::none && model.has_field() && parent_magnetism_ != model.magnetism)
        throw InputError("{}: was run with another mhd.divergence", parent.path().string());
    if (parent_magnetism_ == Magnetism::faces && model.has_field() && !stored_.fits(geometry))
        throw InputError("{}: a field under constrained transport cannot move to another base grid, or to fewer levels",
                         parent.path().string());
    const bool has_own =
        std::ranges::any_of(model.own_fields, [&](const auto& own) { return stored_.has_field(own.name); });
    if (old.is_shell != geometry.is_shell)
        throw InputError("{}: was run with other mesh.coordinates", parent.path().string());
    if ((has_own || geometry.is_shell) && !stored_.fits(geometry))
        throw InputError("{}: {} cannot move to another base grid, or to fewer levels", parent.path().string(),
                         has_own ? "a potential, light, particles or the fields of a source" : "a shell");
    if (old.dimensions != geometry.dimensions)
        throw InputError("{}: is {}D, and the case {}D", parent.path().string(), old.dimensions, geometry.dimensions);
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        const double rounding = 1e-13 * (old.upper(axis) - old.lower[axis]);
        if (geometry.lower[axis] < old.lower[axis] - rounding || geometry.upper(axis) > old.upper(axis) + rounding)
            throw InputError("{}: covers {} from {} to {}, and the case's domain reaches beyond that",
                             parent.path().string(), "xyz"[axis], old.lower[axis], old.upper(axis));
    }
}

void Inherited::set(const Mesh& mesh, const GasView& gas) const {
    if (!gas.exists()) return;
    auto wanted = flow_field_list(parent_magnetism_, model_.dimensions);
    const int parent_flow_count = static_cast<int>(wanted.size());
    const bool parent_has_entropy = stored_.has_field("entropy");
    if (parent_has_entropy) wanted.push_back({"entropy", ""});
    std::vector<int> sources;  // of each scalar among the parent's fields
    for (const auto& name : model_.scalars) {
        sources.push_back(stored_.has_field(name) ? static_cast<int>(wanted.size()) : -1);
        if (sources.back() >= 0) wanted.push_back({name, ""});
    }
    exec::FieldSet fields(wanted);
    stored_.fits(mesh.geometry()) ? stored_.load(mesh, fields) : resample(stored_, mesh, fields);
    own_.set(mesh, gas);

    exec::Array<int> sources_on_device;
    sources_on_device.upload(sources);
    const int* source = sources_on_device.data();
    const GasView parent{fields.view(), parent_gas_, parent_has_entropy, parent_magnetism_, parent_flow_count};
    const bool same_gas = parent_gas_.gamma == gas.gas.gamma && parent_has_entropy == gas.dual_energy &&
                          parent_magnetism_ == gas.magnetism;
    foreach_cell("initial.inherit", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double compression = parent.fields(field::density, cell.index) / gas.fields(field::density, cell.index);
        for (int n = gas.first_scalar(); n < gas.fields.count; ++n) {
            const int from = source[n - gas.first_scalar()];
            gas.fields(n, cell.index) =
                from >= 0 ? parent.fields(from, cell.index) : compression * gas.fields(n, cell.index);
        }
        for (int n = field::magnetic; n < smaller(gas.flow_count, parent.flow_count); ++n)
            gas.fields(n, cell.index) = parent.fields(n, cell.index);
        if (!same_gas) return gas.set(cell.index, parent.primitive(cell.index));
        for (int n = 0; n < gas.first_scalar(); ++n) gas.fields(n, cell.index) = parent.fields(n, cell.index);
    });
    exec::synchronize();
}

}  // namespace flumen::amr
