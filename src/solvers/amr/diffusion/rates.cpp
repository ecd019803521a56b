#include "solvers/amr/diffusion/rates.hpp"

#include "solvers/amr/diffusion/in_shell.hpp"
#include "solvers/amr/mesh/edges.hpp"
#include "solvers/amr/mesh/reflux.hpp"

namespace flumen::amr {
namespace {

template <class Term, int axis>
FLUMEN_KERNEL Vec<double, Term::outputs> flux_at_face(const InFields& inputs) {
    const Geometry& geometry = inputs.mesh.geometry;
    const BlockKey& key = inputs.mesh.leaves[inputs.leaf].key;
    if (geometry.is_shell) return flux_in_shell<Term, axis>(inputs, geometry, key, inputs.at);
    const Real3 inverse_spacing = geometry.inverse_spacing(key.level);
    return Term::template flux<axis>(Face<axis, InFields>{inputs, inverse_spacing});
}

template <class Term>
FLUMEN_KERNEL Vec<double, Term::outputs> flux_at_surface(const MeshView& mesh, const DiffusingView& values, int leaf,
                                                         int face, int place) {
    const Int3 cell = cell_on_face(mesh.geometry, face, place);
    const Int3 up{int{face == 1}, int{face == 3}, int{face == 5}};
    const InFields inputs{mesh, values, Term::process, leaf, {cell[0] + up[0], cell[1] + up[1], cell[2] + up[2]}};
    if (face < 2) return flux_at_face<Term, 0>(inputs);
    return face < 4 ? flux_at_face<Term, 1>(inputs) : flux_at_face<Term, 2>(inputs);
}

template <class Term, int axis>
FLUMEN_KERNEL void add_inflow(Vec<double, Term::outputs>& rate, const Vec<const double*, Term::inputs>& inputs, int p,
                              const Int3& stride, const Real3& inverse_spacing) {
    const auto through = [&](int face) {
        const InPatch<Term::inputs> at{inputs, stride, face};
        return Term::template flux<axis>(Face<axis, InPatch<Term::inputs>>{at, inverse_spacing});
    };
    const auto lower = through(p);
    const auto upper = through(p + stride[axis]);
    FLUMEN_UNROLL
    for (int n = 0; n < Term::outputs; ++n) rate[n] += (lower[n] - upper[n]) * inverse_spacing[axis];
}

/// All terms change the energy, so all but the first add to its rate.
template <class Term>
FLUMEN_KERNEL void store(const RateJob& job, int cell, const Vec<double, Term::outputs>& rate, bool adds) {
    FLUMEN_UNROLL
    for (int n = 0; n < Term::outputs; ++n) {
        double& target = job.rates(Term::first_output + n - job.first_field, cell);
        target = adds && Term::first_output + n == field::energy ? target + rate[n] : rate[n];
    }
}

template <class Term, int dimensions, bool adds>
void set_divergence(const char* name, const Mesh& mesh, const RateJob& job) {
    foreach_patch(name, mesh, {.halo = 1, .temporaries = Term::inputs}, [=] FLUMEN_DEVICE(const Patch& patch) {
        const auto inputs = load_inputs<Term>(patch, job.values);
        const Real3 inverse_spacing = patch.mesh.geometry.inverse_spacing(patch.key.level);
        const Int3 stride{1, patch.stride(1), dimensions == 3 ? patch.stride(2) : 0};
        patch.foreach_cell(0, [&](int p, int cell) {
            Vec<double, Term::outputs> rate{};
            add_inflow<Term, 0>(rate, inputs, p, stride, inverse_spacing);
            add_inflow<Term, 1>(rate, inputs, p, stride, inverse_spacing);
            if (dimensions == 3) add_inflow<Term, 2>(rate, inputs, p, stride, inverse_spacing);
            store<Term>(job, cell, rate, adds);
        });
    });
}

template <class Term>
void set_divergence_in_shell(const char* name, const Mesh& mesh, const RateJob& job, bool adds) {
    foreach_patch(name, mesh, {.halo = 1, .temporaries = Term::inputs}, [=] FLUMEN_DEVICE(const Patch& patch) {
        const auto inputs = load_inputs<Term>(patch, job.values);
        const Geometry& geometry = patch.mesh.geometry;
        const Int3 stride{1, patch.stride(1), geometry.dimensions == 3 ? patch.stride(2) : 0};
        patch.foreach_place({}, {}, [&](int p, const Int3& at) {
            const InPatch<Term::inputs> around{inputs, stride, p};
            store<Term>(job, patch.mesh.cell(patch.leaf, at),
                        ShellDivergence<Term>{around, geometry, patch.key, at}.find(), adds);
        });
    });
}

template <class Term>
void set_registers(const MeshView& mesh, const RateJob& job, const Registers& registers, bool adds) {
    const int shift = mesh.geometry.block_shift * (mesh.geometry.dimensions - 1);
    exec::for_each("diffusion.jumps", std::int64_t{registers.own_count} << shift, [=] FLUMEN_DEVICE(std::int64_t item) {
        const int number = static_cast<int>(item >> shift);
        const int place = static_cast<int>(item) & (mesh.geometry.face_cells() - 1);
        const int entry = registers.faces[number];
        const auto flux = flux_at_surface<Term>(mesh, job.values, entry / face_count, entry % face_count, place);
        FLUMEN_UNROLL
        for (int n = 0; n < Term::outputs; ++n) {
            double& target = registers(number, Term::first_output + n - job.first_field, place);
            target = adds && Term::first_output + n == field::energy ? target + flux[n] : flux[n];
        }
    });
}

template <class Term>
void add_term(const char* name, const Mesh& mesh, const RateJob& job, const Registers& registers, bool& adds) {
    if (!job.processes[Term::process]) return;
    constexpr bool may_add = std::is_same_v<Term, Viscosity> || std::is_same_v<Term, Resistivity>;
    if (mesh.geometry().is_shell)
        set_divergence_in_shell<Term>(name, mesh, job, adds);
    else if (mesh.geometry().dimensions == 3)
        (adds ? set_divergence<Term, 3, may_add> : set_divergence<Term, 3, false>)(name, mesh, job);
    else
        (adds ? set_divergence<Term, 2, may_add> : set_divergence<Term, 2, false>)(name, mesh, job);
    set_registers<Term>(mesh.view(), job, registers, adds);
    adds = true;
}

}  // namespace

std::pair<int, int> DiffusionRates::changed_fields(const Processes& processes) const {
    const int first = processes[process::viscosity] ? field::momentum : field::energy;
    if (!processes[process::resistivity]) return {first, field::gas_count - first};
    return {first, (model_.magnetism == Magnetism::faces ? model_.flow_count() : field::cleaning) - first};
}

void DiffusionRates::find(Mesh& mesh, const RateJob& job) {
    const int width = smaller(job.rates.count, field::cleaning - job.first_field);
    const Registers registers = mesh.jumps().registers(registers_, width);
    bool adds = false;
    add_term<Conduction>("diffusion.conduction", mesh, job, registers, adds);
    add_term<Viscosity>("diffusion.viscosity", mesh, job, registers, adds);
    (job.is_electric_field_given ? add_term<Induction<true>> : add_term<Resistivity>)("diffusion.resistivity", mesh,
                                                                                      job, registers, adds);
    const MeshView view = mesh.view();
    if (mesh.has_jumps()) {
        mesh.jumps().exchange(registers);
        const RefluxJob fluxes{view, registers, job.rates, 0, 1, nullptr, levered_field - job.first_field};
        const auto nothing = [=] FLUMEN_DEVICE(int /*leaf*/, const Int3& /*at*/, int /*cell*/, double /*change*/) {};
        view.geometry.is_shell ? reflux<true>("diffusion.reflux", fluxes, nothing)
                               : reflux("diffusion.reflux", fluxes, nothing);
    }
    if (!job.processes[process::resistivity] || model_.magnetism != Magnetism::faces) return;
    const FaceFields faces{job.rates, field::magnetic - job.first_field, model_.dimensions};
    set_to_curl("diffusion.edges", mesh, {make_skins(mesh, skins_), faces, -1}, model_.dimensions,
                [=] FLUMEN_DEVICE(int leaf, const BlockKey& key, int axis, const Int3& at) {
                    const InFields inputs{view, job.values, process::resistivity, leaf, at};
                    const Real3 inverse_spacing = view.geometry.inverse_spacing(key.level);
                    return job.is_electric_field_given ? Induction<true>::on_edge(inputs, axis, {}, inverse_spacing)
                                                       : Resistivity::on_edge(inputs, axis, {}, inverse_spacing);
                });
}

void add_wall_heat(const Mesh& mesh, const DiffusingView& values, double weight, const comm::ExactSumView& sum) {
    const MeshView view = mesh.view();
    exec::for_each_tile("diffusion.wall_heat", mesh.blocks().count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const BlockKey& key = view.leaves[team.tile].key;
        for (int face = 0; face < 2 * view.geometry.dimensions; ++face) {
            if (view.beside[team.tile * direction_count + direction_of_face(face)] != Beside::wall) continue;
            double power = 0;
            team.for_each(view.geometry.face_cells(), [&](int place) {
                power += area_of(view.geometry, key, cell_on_face(view.geometry, face, place), face) *
                         flux_at_surface<Conduction>(view, values, team.tile, face, place)[0];
            });
            team.merge_sum((face % 2 == 0 ? weight : -weight) * power,
                           [&](double part) { sum.add(0, part, team.tile); });
        }
    });
}

}  // namespace flumen::amr
