#include "solvers/amr/mesh/cubes.hpp"

#include "solvers/amr/mesh/foreach_halo.hpp"

namespace flumen::amr {
namespace {

class PiecewiseConstant : public HaloRules {
public:
    void prolong(const CubeJob& job) const override {
        foreach_coarse_cell("halo.inject", job, [=] FLUMEN_DEVICE(const CoarseCell& coarse) {
            for (int field = 0; field < job.fields.count; ++field)
                for (int child = 0; child < job.mesh.geometry.children(); ++child)
                    coarse.child(field, child) = job.fields(field, coarse.index);
        });
    }

    void fill_walls(const WallJob& job, int axis) const override {
        foreach_wall_cell("halo.mirror", job, {axis, true, true}, [=] FLUMEN_DEVICE(const WallCell& cell) {
            for (int field = 0; field < job.fields.count; ++field)
                job.fields(field, cell.index) = job.fields(field, cell.mirror);
        });
    }
};

}  // namespace

const HaloRules& piecewise_constant_rules() {
    static const PiecewiseConstant rules;
    return rules;
}

void copy_or_restrict(const CubeJob& job) {
    const int dimensions = job.mesh.geometry.dimensions;
    exec::for_each("halo.restrict", std::int64_t{job.cubes.count} << dimensions, [=] FLUMEN_DEVICE(std::int64_t item) {
        const Cube cube = job.cubes.items[item >> dimensions];
        if (job.skips(cube)) return;
        const int cell = static_cast<int>(item) & ((1 << dimensions) - 1);
        const int step = cube.averages ? 2 : 1;
        const Link source = job.mesh.links[cube.source * direction_count + no_direction];
        const int first = source.cell(cube.from[0] + (cell & 1) * step, cube.from[1] + (cell >> 1 & 1) * step,
                                      cube.from[2] + (cell >> 2) * step);
        for (int field = 0; field < job.fields.count; ++field) {
            const double* fine = &job.fields(field, first);
            const auto square = [&](const double* p) {
                return (p[0] + p[1]) + (p[source.stride_y] + p[source.stride_y + 1]);
            };
            double value = *fine;
            if (cube.averages)
                value = dimensions == 3 ? 0.125 * (square(fine) + square(fine + source.stride_z)) : 0.25 * square(fine);
            job.result(item >> dimensions, cube, field, cell) = value;
        }
    });
}

void unpack(const CubeJob& job, const double* inbox) {
    const int dimensions = job.mesh.geometry.dimensions;
    exec::for_each("halo.unpack", std::int64_t{job.cubes.count} << dimensions, [=] FLUMEN_DEVICE(std::int64_t item) {
        const std::int64_t number = item >> dimensions;
        const int cell = static_cast<int>(item) & ((1 << dimensions) - 1);
        const int target = job.cubes.items[number].target_of(cell);
        for (int field = 0; field < job.fields.count; ++field)
            job.fields(field, target) = inbox[((number * job.fields.count + field) << dimensions) + cell];
    });
}

}  // namespace flumen::amr
