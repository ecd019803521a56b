#include "solvers/amr/mesh/jumps.hpp"

#include <array>

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::amr {
namespace {

FLUMEN_INLINE Beside beside_face(const TreeView& tree, int entry) {
    return tree.beside[entry / face_count * direction_count + direction_of_face(entry % face_count)];
}

/// The child across `face` that covers one of its quadrants.
FLUMEN_INLINE int child_at(int face, int quadrant) {
    const int axis = face / 2;
    const int below_axis = quadrant & ((1 << axis) - 1);
    return below_axis | (1 - face % 2) << axis | (quadrant - below_axis) << 1;
}

}  // namespace

void Jumps::build(const TreeView& tree) {
    geometry_ = tree.geometry;
    const int entries = tree.count * face_count;
    starts_.resize(2 * static_cast<std::size_t>(entries));
    int* counts = starts_.data();
    exec::for_each("jumps.count", entries, [=] FLUMEN_DEVICE(int entry) {
        counts[entry] = static_cast<int>(beside_face(tree, entry) == Beside::finer);
        counts[entries + entry] = static_cast<int>(beside_face(tree, entry) == Beside::coarser);
    });
    std::array<int, 2> ends{};
    exec::exclusive_scan(starts_, ends);
    coarse_count_ = ends[0];
    const int own_count = ends[1];

    of_face_.resize(static_cast<std::size_t>(entries));
    faces_.resize(static_cast<std::size_t>(own_count));
    finer_.resize(4 * static_cast<std::size_t>(coarse_count_));
    const int quadrants = geometry_.children() / 2;
    const auto draft = requests_.draft(quadrants * coarse_count_);
    const int* starts = starts_.data();
    int* of_face = of_face_.data();
    int* faces = faces_.data();
    exec::for_each("jumps.build", entries, [=] FLUMEN_DEVICE(int entry) {
        const Beside beside = beside_face(tree, entry);
        const int number =
            beside == Beside::finer ? starts[entry] : (beside == Beside::coarser ? starts[entries + entry] : -1);
        of_face[entry] = number;
        if (number >= 0) faces[number] = entry;
        const int face = entry % face_count;
        for (int quadrant = 0; beside == Beside::finer && quadrant < quadrants; ++quadrant) {
            const Leaf fine =
                tree.leaves[tree.finer_neighbor(entry / face_count, direction_of_face(face), child_at(face, quadrant))];
            draft.set(number * quadrants + quadrant, {fine.index * face_count + (face ^ 1), 4 * number + quadrant},
                      fine.rank);
        }
    });
    requests_.send();

    // The registers of other ranks arrive behind this rank's own.
    const auto local = requests_.local();
    const auto awaited = requests_.awaited();
    int* finer = finer_.data();
    exec::for_each("jumps.link", local.count + awaited.count, [=] FLUMEN_DEVICE(int i) {
        if (i < local.count)
            finer[local.items[i].entry] = of_face[local.items[i].face];
        else
            finer[awaited.items[i - local.count].entry] = own_count + i - local.count;
    });
}

Registers Jumps::registers(exec::Array<double>& storage, int width) const {
    storage.resize((faces_.size() + requests_.awaited().count) * width * geometry_.face_cells());
    return {of_face_.data(),      faces_.data(),         finer_.data(), coarse_count_, faces_.count(),
            geometry_.dimensions, geometry_.block_shift, width,         storage.data()};
}

void Jumps::exchange(const Registers& registers) {
    const int size = registers.width * geometry_.face_cells();
    const auto served = requests_.served();
    double* answers = requests_.answers(size);
    exec::for_each_tile("jumps.pack", served.count, [=] FLUMEN_DEVICE(const exec::Team& team) {
        const double* values = &registers(registers.of_face[served.items[team.tile].face], 0, 0);
        team.for_each(size, [&](int i) { answers[std::int64_t{team.tile} * size + i] = values[i]; });
    });
    requests_.start();
    exec::copy(registers.values + std::int64_t{registers.own_count} * size, requests_.finish(),
               sizeof(double) * size * requests_.awaited().count);
}

}  // namespace flumen::amr
