// A linear field is restricted, prolonged and copied exactly, so every halo cell has a known value.
#include <gtest/gtest.h>

#include "amr/random_marks.hpp"
#include "ranks.hpp"
#include "solvers/amr/hydro/prolongation.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/foreach_halo.hpp"
#include "solvers/amr/mesh/foreach_patch.hpp"

namespace flumen::amr {
namespace {

FLUMEN_INLINE double ramp(int field, const Real3& x) {
    return (field == field::energy ? 1e5 : 300) + field + x[0] - 2 * x[1] + 0.5 * x[2];
}
FLUMEN_INLINE double is_wrong(double value, double expected) { return std::fabs(value - expected) < 1e-9 ? 0 : 1; }

class RampRules : public HaloRules {
public:
    void prolong(const CubeJob& job) const override {
        prolong_gas(job, {job.fields, IdealGas(1.4), false}, false, {}, {});
    }

    /// Continues the ramp from the mirror image, so that it depends on the halos filled before.
    void fill_walls(const WallJob& job, int axis) const override {
        foreach_wall_cell("test.walls", job, {axis, true, true}, [=] FLUMEN_DEVICE(const WallCell& cell) {
            Int3 image = cell.at;
            image[axis] = (cell.at[axis] < 0 ? 0 : 2 * cell.geometry.block()) - 1 - cell.at[axis];
            for (int n = 0; n < job.fields.count; ++n)
                job.fields(n, cell.index) = job.fields(n, cell.mirror) + ramp(n, cell.position()) -
                                            ramp(n, cell.geometry.position(cell.key, image));
        });
    }
};

void set_ramp(const Mesh& mesh, exec::FieldView fields) {
    foreach_cell("test.set", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        for (int n = 0; n < fields.count; ++n) fields(n, cell.index) = ramp(n, cell.position());
    });
}

/// Wrong neighbours, wrong finer cells, finer cells seen, faces to a coarser level, and the volume.
std::vector<double> survey_cells(const Mesh& mesh, exec::FieldView fields, const Registers& across) {
    return sum_cells<5>("test.survey", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const int dimensions = cell.mesh.geometry.dimensions;
        const Real3 centre = cell.position();
        Vec<double, 5> found{0, 0, 0, 0, cell.volume()};
        for (int direction = 0; direction < direction_count; ++direction) {
            const Int3 step = offset_of(direction);
            if (dimensions == 2 && step[2] != 0) continue;
            const Real3 there{centre[0] + 2 * step[0] * cell.size(0), centre[1] + 2 * step[1] * cell.size(1),
                              centre[2] + 2 * step[2] * cell.size(2)};
            found[0] += is_wrong(fields(3, cell.neighbor(2 * step[0], 2 * step[1], 2 * step[2])), ramp(3, there));
        }
        for (int face = 0; face < 2 * dimensions; ++face) {
            const Int3 step = offset_of(direction_of_face(face));
            Real3 there = centre;
            there[face / 2] += 0.75 * step[face / 2] * cell.size(face / 2);
            double mean = 0;
            cell.foreach_finer_neighbor(across, face, 1, [&](double value) {
                mean += value / (2 * (dimensions - 1));
                ++found[2];
            });
            const int difference = cell.level_difference(step[0], step[1], step[2]);
            found[1] += is_wrong(mean, difference > 0 ? ramp(1, there) : 0);
            found[3] += difference < 0 ? 1 : 0;
        }
        return found;
    });
}

/// Sets field 0 to the ramp's difference along y, over the cell size, through two stages.
double count_wrong_derivatives(const Mesh& mesh, exec::FieldView fields) {
    foreach_patch("test.patch", mesh, {.halo = 2, .temporaries = 4}, [=] FLUMEN_DEVICE(const Patch& patch) {
        double* value = patch.temporary(0);
        double* smooth = patch.temporary(3);
        const int up = patch.stride(1);
        patch.foreach_cell(2, [&](int p, int cell) { value[p] = fields(2, cell); });
        patch.foreach_place({1, 1, 1}, {1, 1, 1},
                            [&](int p, const Int3& /*at*/) { smooth[p] = value[p - up] + value[p + up]; });
        patch.foreach_cell(0, [&](int p, int cell) {
            fields(0, cell) = (smooth[p + up] - smooth[p - up]) / (4 * patch.mesh.geometry.spacing(patch.key.level, 1));
        });
    });
    return sum_cells<1>("test.count", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return Vec<double, 1>{is_wrong(fields(0, cell.index), -2)};
    })[0];
}

void check_mesh(int dimensions, int block_shift, int levels) {
    SCOPED_TRACE(fmt::format("{}D, blocks of {}", dimensions, 1 << block_shift));
    const Geometry geometry{
        .dimensions = dimensions, .block_shift = block_shift, .levels = levels, .roots = {3, 2, dimensions - 1}};
    const RampRules rules;
    Mesh mesh(geometry, all_ranks());
    mesh.plant();
    exec::FieldSet fields{std::vector<exec::FieldInfo>(field::gas_count)};
    mesh.fit(fields);
    set_ramp(mesh, fields.view());
    for (int round = 0; round < 5; ++round) regrid_at_random(mesh, 1000 * round, {{{&fields, &rules}}, 0});

    int worked_on = 0;
    mesh.fill_halos(fields, {.rules = rules, .work = [&](Blocks ready) { worked_on += ready.count; }});
    EXPECT_EQ(worked_on, mesh.blocks().count);
    exec::Array<double> storage;
    const auto found = survey_cells(mesh, fields.view(), load_jump_cells(mesh, fields, storage));
    EXPECT_EQ(found[0], 0);
    EXPECT_EQ(found[1], 0);
    EXPECT_GT(found[2], 0);
    EXPECT_EQ(found[2], found[3]);
    EXPECT_EQ(found[4], static_cast<double>(geometry.root_count() * geometry.block_cells()));
    EXPECT_EQ(count_wrong_derivatives(mesh, fields.view()), 0);
}

TEST(KernelInterface, SeesALinearFieldExactlyAcrossJumpsWallsAndRanks) {
    for (const int dimensions : {2, 3})
        for (int block_shift = 2; block_shift <= 5; ++block_shift)
            check_mesh(dimensions, block_shift, dimensions == 3 && block_shift > 3 ? 1 : 4);
}

}  // namespace
}  // namespace flumen::amr
