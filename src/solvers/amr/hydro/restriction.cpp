#include "solvers/amr/hydro/restriction.hpp"

#include "exec/for_each.hpp"
#include "solvers/amr/mesh/shell.hpp"

namespace flumen::amr {
namespace {

struct Family {
    const CubeJob& job;
    const GasView& gas;
    std::int64_t number;
    Cube cube;
    int cell;  // of the cube
    int children = job.mesh.geometry.children();

    FLUMEN_KERNEL double& parent(int field) const { return job.result(number, cube, field, cell); }
    FLUMEN_KERNEL Int3 place(int child) const {
        const auto along = [&](int axis) { return cube.from[axis] + 2 * (cell >> axis & 1) + (child >> axis & 1); };
        return {along(0), along(1), along(2)};
    }

    FLUMEN_KERNEL Vec<double, 8> shares(bool levered) const {
        const Geometry& geometry = job.mesh.geometry;
        const BlockKey key = job.mesh.leaves[cube.source].key;
        const Int3 first = geometry.in_domain(key, place(0));
        Vec<double, 8> all = child_shares<8>(geometry, {{}, key.level - 1}, {first[0] >> 1, first[1] >> 1, 0}, levered);
        for (int child = 0; child < 4 && !geometry.is_shell; ++child) all[child] = 1.0 / children;
        return all;
    }

    FLUMEN_KERNEL void average_by_volume() const {
        const Vec<double, 8> plain = shares(false);
        const Vec<double, 8> levered = shares(true);
        for (int n = 0; n < gas.fields.count; ++n) {
            double sum = 0;
            for (int child = 0; child < children; ++child)
                sum += (n == field::momentum + 2 ? levered : plain)[child] *
                       gas.fields(n, job.mesh.cell(cube.source, place(child)));
            parent(n) = sum;
        }
    }

    FLUMEN_KERNEL void average_deviation() const {
        const Geometry& geometry = job.mesh.geometry;
        const BlockKey key = job.mesh.leaves[cube.source].key;
        const Int3 first = geometry.in_domain(key, place(0));
        Stratum gain = gas.strata.at(geometry, key.level - 1, {first[0] >> 1, first[1] >> 1, first[2] >> 1});
        const Vec<double, 8> share = shares(false);
        for (int child = 0; child < children; ++child) {
            const Stratum fine = gas.strata.at(geometry, key, place(child));
            gain.density -= fine.density * share[child];
            gain.pressure -= fine.pressure * share[child];
        }
        const double ratio = 1 + gain.density / parent(field::density);
        if (ratio < 0.5 || gain.pressure * gas.gas.energy_per_pressure < -0.5 * parent(field::energy)) return;
        parent(field::density) += gain.density;
        parent(field::energy) += gain.pressure * gas.gas.energy_per_pressure;
        for (int n = gas.flow_count; n < gas.fields.count; ++n) parent(n) *= ratio;
    }

    /// The parent's field can hold more energy than its children's. It keeps a tenth of their heat in any case.
    FLUMEN_KERNEL void average_faces(const Unpaid& unpaid) const {
        const Link own = job.mesh.links[cube.source * direction_count + no_direction];
        Vec<double, face_count> faces{};
        double heat = 0;
        for (int child = 0; child < children; ++child) {
            const Int3 at = place(child);
            const int index = own.cell(at[0], at[1], at[2]);
            heat += gas.gas.to_primitive(gas.conserved(index)).pressure() * gas.gas.energy_per_pressure / children;
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                if ((child >> axis & 1) == 0)
                    faces[2 * axis] += gas.fields(field::magnetic + axis, index);
                else
                    faces[2 * axis + 1] += gas.fields(gas.upper_face(axis), index);
            }
        }
        double least = 0.1 * heat;
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            if (axis < job.mesh.geometry.dimensions) {
                parent(field::magnetic + axis) = faces[2 * axis] * 2 / children;
                parent(gas.upper_face(axis)) = faces[2 * axis + 1] * 2 / children;
            }
            const double b = 0.5 * (parent(field::magnetic + axis) + parent(gas.upper_face(axis)));
            const double momentum = parent(field::momentum + axis);
            least += 0.5 * (b * b + momentum * momentum / parent(field::density));
        }
        if (gas.dual_energy || least <= parent(field::energy)) return;
        const double volume = job.mesh.geometry.cell_volume(job.mesh.leaves[cube.source].key.level - 1);
        unpaid.add((least - parent(field::energy)) * volume, cube.source);
        parent(field::energy) = least;
    }

    /// The background is in balance only with the pressure that E gives.
    FLUMEN_KERNEL void reset_entropy() const {
        double least = exec::infinity;
        for (int child = 0; child < children; ++child) {
            const int index = job.mesh.cell(cube.source, place(child));
            if (!gas.entropy_follows_energy(index)) return;
            least = smaller(least, gas.primitive(index).pressure());
        }
        Conserved u{parent(0), parent(1), parent(2), parent(3), parent(4)};
        for (int axis = 0; axis < 3 && gas.has_field(); ++axis) {
            const double b = 0.5 * (parent(field::magnetic + axis) + parent(gas.upper_face(axis)));
            u[field::energy] -= 0.5 * b * b;
        }
        const double pressure = gas.gas.to_primitive(u).pressure();
        if (pressure > 0.1 * least) parent(gas.flow_count) = gas.gas.entropy(u[field::density], pressure);
    }
};

}  // namespace

void mend_restriction(const CubeJob& job, const GasView& gas, const Gravity& gravity, const Unpaid& unpaid) {
    const int dimensions = job.mesh.geometry.dimensions;
    const bool is_curved = gravity.is_curved();
    const bool has_background = gravity.has_background();
    exec::for_each("halo.mend", std::int64_t{job.cubes.count} << dimensions, [=] FLUMEN_DEVICE(std::int64_t item) {
        const Cube cube = job.cubes.items[item >> dimensions];
        if (!cube.averages || job.skips(cube)) return;
        const Family family{job, gas, item >> dimensions, cube, static_cast<int>(item) & ((1 << dimensions) - 1)};
        if (job.mesh.geometry.is_shell) family.average_by_volume();
        if (is_curved) family.average_deviation();
        if (gas.magnetism == Magnetism::faces) family.average_faces(unpaid);
        if (gas.dual_energy && has_background) family.reset_entropy();
    });
}

}  // namespace flumen::amr
