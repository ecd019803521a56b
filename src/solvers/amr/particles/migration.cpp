#include "solvers/amr/particles/migration.hpp"

#include "exec/algorithms.hpp"
#include "solvers/amr/mesh/locate.hpp"
#include "solvers/amr/particles/foreach_particle.hpp"

namespace flumen::amr {
namespace {

FLUMEN_KERNEL Int3 anchor_of(const Geometry& geometry, const Particle& particle) {
    return geometry.anchor(block_around(geometry, finest_cell_at(geometry, particle.position()), geometry.levels));
}

void find_owners(const Mesh& mesh, const Family& family, int* owners) {
    const Geometry geometry = mesh.geometry();
    const Cuts cuts = mesh.tree().cuts();
    foreach_particle("particles.owners", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        owners[particle.index] = cuts.owner(anchor_of(geometry, particle));
    });
}

/// With `drops`, those that have left get the leaf after the last.
void find_leaves(const Mesh& mesh, Family& family, bool drops) {
    family.leaves.resize(static_cast<std::size_t>(family.count));
    const TreeView tree = mesh.tree().view();
    int* leaves = family.leaves.data();
    foreach_particle("particles.locate", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        leaves[particle.index] = drops && particle[column::id] < 0
                                     ? tree.count
                                     : leaf_around(tree, finest_cell_at(tree.geometry, particle.position()));
    });
}

void gather(const double* from, const int* order, int count, double* to) {
    exec::for_each("particles.gather", count, [=] FLUMEN_DEVICE(int n) { to[n] = from[order[n]]; });
}

void pack(exec::FieldView values, const int* items, int count, double* outbox) {
    exec::for_each("particles.pack", std::int64_t{count} * values.count, [=] FLUMEN_DEVICE(std::int64_t n) {
        outbox[n] = values(static_cast<int>(n % values.count), items[n / values.count]);
    });
}

void unpack(const double* inbox, int count, exec::FieldView values, int first) {
    exec::for_each("particles.unpack", std::int64_t{count} * values.count, [=] FLUMEN_DEVICE(std::int64_t n) {
        values(static_cast<int>(n % values.count), first + n / values.count) = inbox[n];
    });
}

}  // namespace

void Migration::keep(Family& family, const int* order, int count, int more) {
    column_.resize(static_cast<std::size_t>(count));
    for (int column = 0; column < family.values.count() && count > 0; ++column) {
        double* values = &family.values.view()(column, 0);
        gather(values, order, count, column_.data());
        exec::copy(values, column_.data(), sizeof(double) * count);
    }
    const std::size_t total = column_.size() + more;
    if (total > family.values.capacity()) family.values.reserve(total + total / 4, column_.size());
    family.resize(total);
}

void Migration::send(const Mesh& mesh, Family& family) {
    if (!route_) route_.emplace(mesh.ranks());
    owners_.resize(static_cast<std::size_t>(family.count));
    find_owners(mesh, family, owners_.data());
    route_->plan(owners_);
    pack(family.values.view(), route_->sent_items(), route_->sent(),
         route_->outbox<double>(comm::Route::Way::out, family.values.count()));
    route_->start();
    if (route_->sent() + route_->received() > 0) keep(family, route_->kept_items(), route_->kept(), route_->received());
    unpack(route_->finish<double>(), route_->received(), family.values.view(), route_->kept());
}

void Migration::settle(const Mesh& mesh, Family& family, bool sorts) {
    if (mesh.ranks().size() > 1) send(mesh, family);
    find_leaves(mesh, family, sorts);
    if (!sorts) return;
    exec::group_by_key(family.leaves, mesh.blocks().count + 1, order_, starts_);
    starts_.pop_back();
    keep(family, order_.data(), starts_.back(), 0);
    find_leaves(mesh, family, false);
}

void count_in_leaves(const Geometry& geometry, const Family& family, const exec::Array<Leaf>& leaves,
                     std::int64_t* counts) {
    const Leaf* leaf = leaves.data();
    const int count = leaves.count();
    if (count == 0) return;
    foreach_particle("particles.weigh", family, [=] FLUMEN_DEVICE(const Particle& particle) {
        const Int3 anchor = anchor_of(geometry, particle);
        int low = 0;
        for (int high = count; high - low > 1;) {
            const int middle = (low + high) / 2;
            (morton_less(anchor, geometry.anchor(leaf[middle].key)) ? high : low) = middle;
        }
        exec::atomic_add(counts + low, 1);
    });
}

}  // namespace flumen::amr
