#pragma once

#include <random>

#include "solvers/amr/mesh/mesh.hpp"

namespace flumen::amr {

/// 1 to refine, 0 to stay or -1 to let coarsen, from the key and the seed alone.
inline int random_wish(const BlockKey& key, int seed, int finest) {
    const unsigned place = key.at[0] + 131U * (key.at[1] + 131U * key.at[2]);
    std::minstd_rand random(1U + seed + 7919 * (key.level + 31 * place));
    random.discard(3);
    const auto draw = random() / 16 % 100;
    if (draw < (key.level == 0 ? 25U : 6U) && key.level < finest) return 1;
    return draw < 90 ? -1 : 0;
}

inline bool regrid_at_random(Mesh& mesh, int seed, const Carried& carried) {
    std::vector<Marks> marks;
    for (const Leaf& leaf : mesh.tree().download()) {
        const int wish = random_wish(leaf.key, seed, mesh.geometry().levels);
        marks.push_back({wish > 0 ? 1U << no_direction : 0, wish == 0 ? 1U << no_direction : 0});
    }
    exec::Array<Marks> on_device;
    on_device.upload(marks);
    return mesh.regrid(on_device, carried);
}

}  // namespace flumen::amr
