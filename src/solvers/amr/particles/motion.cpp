#include "solvers/amr/particles/motion.hpp"

#include "solvers/amr/gravity/leaf_order.hpp"
#include "solvers/amr/particles/overlaps.hpp"

namespace flumen::amr {
namespace {

struct Pull {
    TreeView tree;
    exec::FieldView fields;
    bool is_nearest;

    FLUMEN_KERNEL Real3 on(const Particle& particle) const {
        Real3 sum{};
        if (fields.count == 0) return sum;
        foreach_overlap(tree, particle, is_nearest, [&](std::int64_t cell, double share) {
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) sum[axis] += share * fields(axis, cell);
        });
        return sum;
    }
};

/// Stores the velocity, and the position after a move by `shift`.
FLUMEN_KERNEL void move(const Particle& particle, const Geometry& geometry, const Folds& folds, const Real3& shift,
                        Real3 velocity) {
    const Real3 before = particle.position();
    FLUMEN_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
        const double lower = geometry.lower[axis];
        const double upper = geometry.upper(axis);
        double x = before[axis] + shift[axis];
        if (axis < geometry.dimensions && (x < lower || x >= upper)) {
            const Fold fold = x < lower ? folds[2 * axis] : folds[2 * axis + 1];
            if (fold == Fold::wrap) {
                x -= (upper - lower) * std::floor((x - lower) / (upper - lower));
            } else if (fold == Fold::mirror) {
                x = 2 * (x < lower ? lower : upper) - x;
                velocity[axis] = -velocity[axis];
            } else if (x != upper) {
                particle[column::id] = -1;
            }
            x = larger(lower, smaller(x, upper));
        }
        if (axis < geometry.dimensions) particle[column::position + axis] = x;
        particle[column::velocity + axis] = velocity[axis];
    }
}

}  // namespace

void push(const Mesh& mesh, const Family& family, exec::FieldView fields, const Folds& folds, double kick_dt,
          double dt) {
    const Pull pull{mesh.tree().view(), fields, family.is_nearest};
    foreach_particle("particles.push", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        Real3 velocity = particle.vector(column::velocity);
        const Real3 g = pull.on(particle);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) velocity[axis] += kick_dt * g[axis];
        move(particle, pull.tree.geometry, folds, {dt * velocity[0], dt * velocity[1], dt * velocity[2]}, velocity);
    });
}

double kick(const Mesh& mesh, const Family& family, exec::FieldView fields, double dt) {
    const Pull pull{mesh.tree().view(), fields, family.is_nearest};
    const auto largest =
        largest_of_particles<2>("particles.kick", family, mesh.ranks(), [=] FLUMEN_DEVICE(const Particle& particle) {
            const Real3 velocity = particle.vector(column::velocity);
            const Real3 g = pull.on(particle);
            const Real3 inverse_spacing =
                pull.tree.geometry.inverse_spacing(pull.tree.leaves[particle.leaf()].key.level);
            Vec<double, 2> squares{};
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const double speed = particle[column::velocity + axis] = velocity[axis] + dt * g[axis];
                squares[0] += (speed * inverse_spacing[axis]) * (speed * inverse_spacing[axis]);
                squares[1] += (g[axis] * inverse_spacing[axis]) * (g[axis] * inverse_spacing[axis]);
            }
            return squares;
        });
    return std::sqrt(larger(largest[0], std::sqrt(largest[1])));
}

void follow_gas(const Mesh& mesh, const Family& family, const GasView& gas, const Folds& folds, double dt) {
    const MeshView view = mesh.view();
    const bool is_nearest = family.is_nearest;
    foreach_particle("particles.follow", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        const Cloud cloud(view.geometry, view.leaves[particle.leaf()].key, particle.position(), is_nearest);
        const Real3 now = cloud.mean(view, particle.leaf(), [&](int cell) {
            const double volume = exec::reciprocal(gas.fields(field::density, cell));
            return Real3{gas.fields(1, cell) * volume, gas.fields(2, cell) * volume, gas.fields(3, cell) * volume};
        });
        Real3 shift = particle.vector(column::velocity);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) shift[axis] = 0.5 * dt * (now[axis] - shift[axis]);
        move(particle, view.geometry, folds, shift, now);
    });
}

void add_fixed_pull(const Mesh& mesh, Strata strata, exec::FieldView self, exec::FieldView total) {
    strata.folds = {};
    foreach_cell("particles.fixed_pull", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis) {
            const auto potential = [&](int side) {
                Int3 at = cell.at();
                at[axis] += side;
                return strata.at(cell.mesh.geometry, cell.key, at).potential;
            };
            total(axis, in_leaf_order(cell)) = (self.count > 0 ? self(axis, in_leaf_order(cell)) : 0) +
                                               0.5 * (potential(-1) - potential(1)) * cell.inverse_lengths()[axis];
        }
    });
}

}  // namespace flumen::amr
