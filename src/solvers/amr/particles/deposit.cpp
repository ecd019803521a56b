#include "solvers/amr/particles/deposit.hpp"

#include "solvers/amr/elliptic/skins.hpp"
#include "solvers/amr/gravity/leaf_order.hpp"
#include "solvers/amr/particles/overlaps.hpp"

namespace flumen::amr {

void Deposit::begin(const Mesh& mesh, double total) {
    unit_ = total > 0 ? std::ldexp(1, std::ilogb(total) - 61) : 1;
    sums_.assign_bytes(cells_with_foreign(mesh), 0);
}

void Deposit::add(const Mesh& mesh, const Family& family, int column) {
    const TreeView tree = mesh.tree().view();
    const bool is_nearest = family.is_nearest;
    const double per_unit = 1 / unit_;
    std::int64_t* sums = sums_.data();
    foreach_particle("particles.deposit", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        const double amount = particle[column] * per_unit;
        foreach_overlap(tree, particle, is_nearest, [&](std::int64_t cell, double share) {
            if (share != 0) exec::atomic_add(sums + cell, static_cast<std::int64_t>(std::rint(share * amount)));
        });
    });
}

void Deposit::finish(const Mesh& mesh, double* density) {
    const int cells = mesh.geometry().block_cells();
    std::int64_t* sums = sums_.data();
    if (mesh.ranks().size() > 1) {
        const Sharing sharing = mesh.tree().sharing();
        exec::copy(sharing.route.outbox<std::int64_t>(comm::Route::Way::back, cells),
                   sums + std::int64_t{mesh.blocks().count} * cells,
                   sizeof(std::int64_t) * cells * sharing.route.received());
        sharing.route.start();
        const auto* inbox = sharing.route.finish<std::int64_t>();
        const int* items = sharing.route.sent_items();
        const int* leaves = sharing.leaves;
        exec::for_each(
            "particles.merge", std::int64_t{sharing.route.sent()} * cells, [=] FLUMEN_DEVICE(std::int64_t n) {
                if (inbox[n] != 0)
                    exec::atomic_add(sums + (std::int64_t{leaves[items[n / cells]]} * cells + n % cells), inbox[n]);
            });
    }
    const double unit = unit_;
    foreach_chunk("particles.density", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        const double factor = unit / chunk.mesh.geometry.cell_volume(chunk.key.level);
        chunk.foreach_cell(
            [&](const Cell& cell) { density[cell.index] = factor * static_cast<double>(sums[in_leaf_order(cell)]); });
    });
}

}  // namespace flumen::amr
