// Refines cells that hold many massive particles, whatever their masses, so that a zoom keeps to its light ones.
#include "solvers/amr/mesh/locate.hpp"
#include "solvers/amr/particles/foreach_particle.hpp"
#include "solvers/amr/particles/particles.hpp"
#include "solvers/amr/refinement/mark_cells.hpp"

namespace flumen::amr {
namespace {

class Crowding : public Criterion {
public:
    Crowding(const config::Section& entry, const GasModel& model) : particles_(model.particles) {
        if (model.particle_density < 0) entry.refuse("criterion", "needs massive particles");
        entry.set_default("above", "7.5");
        entry.set_default("below", fmt::format("{:.6g}", entry.number("above") / 2));
        limits_ = {entry.number("above"), entry.number("below")};
        if (limits_.below > limits_.above) entry.refuse("below", "must not exceed refine.above");
    }

    bool needs_gas() const override { return false; }

    /// A block is held by the count that its parent's cells would have.
    void mark(const MarkJob& job) const override {
        const MeshView mesh = job.mesh.view();
        counts_.assign_bytes(static_cast<std::size_t>(job.mesh.blocks().count) * mesh.geometry.block_cells(), 0);
        std::int64_t* counts = counts_.data();
        const auto count_at = [=] FLUMEN_DEVICE(int leaf, const Int3& at) {
            const int shift = mesh.geometry.block_shift;
            return counts + (leaf * mesh.geometry.block_cells() + at[0] + ((at[1] + (at[2] << shift)) << shift));
        };
        for (const Family& family : particles_->families())
            if (!family.is_tracer)
                foreach_particle("refine.count", family, [=] FLUMEN_DEVICE(const Particle& particle) {
                    const Int3 at = cell_around(mesh.geometry, finest_cell_at(mesh.geometry, particle.position()),
                                                mesh.leaves[particle.leaf()].key.level);
                    exec::atomic_add(count_at(particle.leaf(), at), 1);
                });
        const Thresholds limits = limits_;
        mark_cells(
            "refine.particles", job, {.halo = 0, .temporaries = 0}, [=] FLUMEN_DEVICE(const Patch& /*patch*/) {},
            [=] FLUMEN_DEVICE(const Patch& patch, int /*p*/, const Int3& at) {
                std::int64_t in_parent = 0;
                for (int child = 0; child < mesh.geometry.children() && ((at[0] | at[1] | at[2]) & 1) == 0; ++child)
                    in_parent +=
                        *count_at(patch.leaf, {at[0] + (child & 1), at[1] + (child >> 1 & 1), at[2] + (child >> 2)});
                return Verdict{limits.judge(static_cast<double>(*count_at(patch.leaf, at)), 1).refine,
                               limits.judge(static_cast<double>(in_parent), 1).hold};
            });
    }

private:
    const Particles* particles_;
    Thresholds limits_{};
    mutable exec::Array<std::int64_t> counts_;
};

const Criteria::Entry<Crowding> crowding{"particles"};

}  // namespace
}  // namespace flumen::amr
