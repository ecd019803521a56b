#include "solvers/amr/diffusion/diffusing.hpp"

#include "exec/algorithms.hpp"
#include "solvers/amr/diffusion/conductivity.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/hydro/prolongation.hpp"
#include "solvers/amr/hydro/splitting.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"

namespace flumen::amr {
namespace {

// Each loop over a chunk gives a cell to the same thread, so one may read what the last wrote. They are kept apart
// so that the CPU can vectorise the simple ones.
struct Loader {
    DiffusingView to;
    GasView gas;
    TransportView transport;
    double time;
    bool has_background;

    FLUMEN_KERNEL void operator()(const Chunk& chunk) const {
        if (const int n = to.first[process::conduction]; n >= 0) {
            foreach_primitive(chunk, gas, [&](const Cell& cell, const Primitive& w) {
                to.fields(n, cell.index) = w.pressure() * exec::reciprocal(w.density());
            });
            if (has_background)
                chunk.foreach_cell([&](const Cell& cell) {
                    to.fields(n, cell.index) -= gas.strata.at(chunk.mesh.geometry, cell.key, cell.at()).excess;
                });
        }
        if (const int n = to.first[process::viscosity]; n >= 0)
            chunk.foreach_cell([&](const Cell& cell) {
                const double inverse = exec::reciprocal(gas.fields(field::density, cell.index));
                FLUMEN_UNROLL
                for (int axis = 0; axis < 3; ++axis)
                    to.fields(n + axis, cell.index) = inverse * gas.fields(field::momentum + axis, cell.index);
            });
        if (const int n = to.first[process::resistivity]; n >= 0)
            chunk.foreach_cell([&](const Cell& cell) {
                const Real3 b = gas.magnetic(cell.index);
                FLUMEN_UNROLL
                for (int axis = 0; axis < 3; ++axis) to.fields(n + axis, cell.index) = b[axis];
            });
        for (int which = 0; which < process::count; ++which)
            if (to.coefficient[which] >= 0)
                chunk.foreach_cell([&](const Cell& cell) {
                    const auto variables =
                        local_variables(chunk.mesh.geometry, cell.key, cell.at(), time, gas, cell.index);
                    to.fields(to.coefficient[which], cell.index) =
                        which == process::conduction ? conductivity_of(transport, cell, variables, time)
                                                     : transport.formulas(which, variables.items);
                });
    }

    template <class Body>
    FLUMEN_KERNEL static void foreach_primitive(const Chunk& chunk, const GasView& gas, const Body& body) {
        if (gas.dual_energy || gas.has_field())
            return chunk.foreach_cell([&](const Cell& cell) { body(cell, gas.primitive(cell.index)); });
        const GasView plain{gas.fields, gas.gas, false};
        chunk.foreach_cell([&](const Cell& cell) { body(cell, plain.primitive(cell.index)); });
    }
};

FLUMEN_KERNEL void combine(const Chunk& chunk, const GasView& start, const GasView& next, const Combination& how) {
    const auto [a, b, c, d] = how.weights.items;
    for (int n = 0; n < start.fields.count; ++n) {
        const int row = n - how.first_field;
        if (row < 0 || row >= how.rate.count) {
            if (how.is_new)
                chunk.foreach_cell([&](const Cell& cell) { next.fields(n, cell.index) = start.fields(n, cell.index); });
            continue;
        }
        // A term with no weight is read where another is, at no cost.
        const double* origin = &start.fields(n, 0);
        const double* last = a != 0 ? &how.last(n, 0) : origin;
        const double* before = how.is_new || b == 0 ? origin : &next.fields(n, 0);
        const double* rate = &how.rate(row, 0);
        const double* first_rate = d != 0 ? &how.first_rate(row, 0) : rate;
        const Vec<double, 4> weights{a, b, c, d};
        chunk.foreach_cell([&](const Cell& cell) {
            const int i = cell.index;
            next.fields(n, i) = origin[i] + (weights[0] * (last[i] - origin[i]) + weights[1] * (before[i] - origin[i]) +
                                             weights[2] * rate[i] + weights[3] * first_rate[i]);
        });
    }
    if (!start.dual_energy) return;
    chunk.foreach_cell([&](const Cell& cell) {
        const Primitive w = start.primitive(cell.index);
        const double gain = start.gas.to_primitive(next.conserved(cell.index)).pressure() -
                            start.gas.to_primitive(start.conserved(cell.index)).pressure();
        next.fields(start.flow_count, cell.index) =
            start.fields(start.flow_count, cell.index) * (1 + gain / w.pressure());
    });
}

void launch_load(const Mesh& mesh, const Loader& loader) { foreach_chunk("diffusion.load", mesh, loader); }

void prolong_vector_linearly(const CubeJob& job, int first) {
    foreach_coarse_cell("diffusion.prolong", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
        for (int n = first; n < first + 3; ++n) {
            Real3 steps{};
            for (int axis = 0; axis < job.mesh.geometry.dimensions; ++axis)
                steps[axis] = 0.125 * (job.fields(n, coarse.above[axis]) - job.fields(n, coarse.below[axis]));
            for (int child = 0; child < job.mesh.geometry.children(); ++child)
                coarse.child(n, child) = job.fields(n, coarse.index) + change_to(child, steps);
        }
    });
}

/// In a shell, the distance of a cell beyond a wall from the centre or the axis, over that of its mirror image.
FLUMEN_KERNEL double lever_ratio(const WallCell& cell, int face, int component) {
    const int axis = face / 2;
    if (!cell.geometry.is_shell || component <= axis) return 1;
    const double place = cell.geometry.position(cell.key, cell.at)[axis];
    const double image = 2 * (face % 2 == 0 ? cell.geometry.lower[axis] : cell.geometry.upper(axis)) - place;
    return axis == 0 ? place / image : std::sin(place) / std::sin(image);
}

void launch_walls(const WallJob& job, int axis, const DiffusingView& view, const TransportView& transport,
                  bool is_solving, bool is_electric) {
    foreach_wall_cell("diffusion.walls", job, {axis, true, true}, [=] FLUMEN_DEVICE(const WallCell& cell) {
        const int depth = axis == 0 ? cell.at[0] : (axis == 1 ? cell.at[1] : cell.at[2]);
        const int face = 2 * axis + static_cast<int>(depth >= 0);
        const DiffusionWall& wall = transport.walls[face];
        for (int n = 0; n < job.fields.count; ++n) job.fields(n, cell.index) = job.fields(n, cell.mirror);
        for (int along = 0; along < 3; ++along) {
            // These ratios leave no stress on the wall, and no current along it.
            const double ratio = wall.mirrors ? lever_ratio(cell, face, along) : 1;
            if (const int n = view.first[process::viscosity]; n >= 0)
                job.fields(n + along, cell.index) *= wall.stops_flow(along == axis) ? -1 : ratio;
            const bool is_odd =
                is_electric ? wall.shorts_electric_field(along == axis) : wall.stops_field(along == axis);
            if (const int n = view.first[process::resistivity]; n >= 0)
                job.fields(n + along, cell.index) *= is_odd ? -1 : 1 / ratio;
        }
        // The stress that a varying viscosity passes through an open wall could make the solve indefinite.
        if (const int n = view.coefficient[process::viscosity]; n >= 0 && is_solving && !wall.mirrors)
            job.fields(n, cell.index) *= -1;
        if (wall.heat == DiffusionWall::Heat::insulated) return;
        double& temperature = job.fields(view.first[process::conduction], cell.index);
        const double given = transport.wall_value(cell.geometry, cell.key, cell.at, face, job.time);
        const int cells_apart = depth < 0 ? -1 - 2 * depth : 2 * (depth - cell.geometry.block()) + 1;
        const double distance = cells_apart / inverse_lengths(cell.geometry, cell.key, cell.at)[axis];
        temperature = wall.heat == DiffusionWall::Heat::temperature
                          ? 2 * given - temperature
                          : temperature + given * distance / view.input(process::conduction, 0, cell.mirror);
    });
}

}  // namespace

Diffusing::Diffusing(const Transport& transport, const GasModel& model) : transport_(transport), model_(model) {
    int count = 0;
    for (int which = 0; which < process::count; ++which) {
        const bool is_on = transport.processes()[which];
        layout_.first[which] = is_on ? count : -1;
        if (is_on) count += which == process::conduction ? 1 : 3;
        layout_.coefficient[which] = transport.varies(which) ? count++ : -1;
        layout_.constant[which] = transport.constant(which);
    }
    fields_ = exec::FieldSet(std::vector<exec::FieldInfo>(static_cast<std::size_t>(count)));
}

DiffusingView Diffusing::view() const {
    DiffusingView view = layout_;
    view.fields = fields_.view();
    return view;
}

void Diffusing::prolong(const CubeJob& job) const {
    prolong_within_bounds(job);
    if (first_linear_ >= 0) prolong_vector_linearly(job, first_linear_);
}

void Diffusing::fill_walls(const WallJob& job, int axis) const {
    launch_walls(job, axis, view(), transport_.view(), first_linear_ >= 0, holds_electric_field_);
}

void Diffusing::load(Mesh& mesh, const GasView& gas, double time) {
    mesh.fit(fields_);
    launch_load(mesh, {view(), gas, transport_.view(), time, model_.gravity.has_background()});
    mesh.fill_halos(fields_, {.rules = *this, .time = time});
}

void Diffusing::load_vector(Mesh& mesh, const GasView& gas, int which) {
    DiffusingView only = view();
    for (int other = 0; other < process::count; ++other) {
        only.coefficient[other] = -1;
        if (other != which) only.first[other] = -1;
    }
    launch_load(mesh, {only, gas, transport_.view(), 0, false});
    fill_vector_halos(mesh, which, false);
}

void Diffusing::fill_vector_halos(Mesh& mesh, int which, bool is_electric) {
    first_linear_ = layout_.first[which];
    holds_electric_field_ = is_electric;
    mesh.fill_halos(fields_, {.rules = *this, .time = 0});
    first_linear_ = -1;
    holds_electric_field_ = false;
}

void Diffusing::combine_and_load(Mesh& mesh, const GasView& start, const GasView& next, const Combination& how,
                                 double time) {
    const Loader loader{view(), next, transport_.view(), time, model_.gravity.has_background()};
    foreach_chunk("diffusion.stage", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        combine(chunk, start, loader.gas, how);
        loader(chunk);
    });
    mesh.fill_halos(fields_, {.rules = *this, .time = time});
}

double Diffusing::combine_and_judge(const Mesh& mesh, const GasView& start, const GasView& next,
                                    const Combination& how) {
    of_leaves_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    double* rates = of_leaves_.data();
    foreach_chunk("diffusion.last_stage", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        combine(chunk, start, next, how);
        const Real3 inverse_spacing = chunk.mesh.geometry.inverse_spacing(chunk.key.level);
        double rate = 0;
        const auto judge = [&](const Cell& cell, const Real3& inverse) {
            rate = larger(rate, next.signal_rate(cell.index, next.primitive(cell.index), inverse));
        };
        if (chunk.mesh.geometry.is_shell)
            chunk.foreach_cell([&](const Cell& cell) { judge(cell, cell.inverse_lengths()); });
        else
            chunk.foreach_cell([&](const Cell& cell) { judge(cell, inverse_spacing); });
        chunk.team.merge_max(rates + chunk.leaf, rate);
    });
    return largest_of_leaves(mesh, of_leaves_);
}

double Diffusing::stiffness(const Mesh& mesh, const GasView& gas, int which) {
    if (!transport_.processes()[which]) return 0;
    of_leaves_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    const DiffusingView values = view();
    const double factor =
        which == process::conduction ? gas.gas.gamma_less_one : (which == process::viscosity ? 4.0 / 3 : 1);
    raise_to_largest("diffusion.stiffness", mesh, of_leaves_.data(), [=] FLUMEN_DEVICE(const Cell& cell) {
        const Real3 inverse_spacing = cell.inverse_lengths();
        const double own = values.input(which, 0, cell.index);
        double rate = 2 * own * squared(inverse_spacing);
        if (cell.mesh.geometry.is_shell && which != process::conduction) {  // the turning of the basis
            const double from_axis = cell.position()[0] * std::sin(cell.position()[1]);
            rate += own / (from_axis * from_axis);
        }
        if (values.coefficient[which] >= 0) {
            FLUMEN_UNROLL
            for (int face = 0; face < face_count; ++face) {
                if (face / 2 == cell.mesh.geometry.dimensions) continue;
                const Int3 step = offset_of(direction_of_face(face));
                rate += 0.5 * (values.input(which, 0, cell.neighbor(step[0], step[1], step[2])) - own) *
                        inverse_spacing[face / 2] * inverse_spacing[face / 2];
            }
        }
        rate *= which == process::resistivity ? 1 : factor * exec::reciprocal(gas.fields(field::density, cell.index));
        return own >= 0 && rate < exec::infinity ? std::fabs(rate) : exec::infinity;
    });
    const double rate = mesh.ranks().max(exec::largest(of_leaves_));
    if (rate == exec::infinity) throw InputError("{} is negative or not finite in some cell", transport_.place(which));
    return rate;
}

}  // namespace flumen::amr
