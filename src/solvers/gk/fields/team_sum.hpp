// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each.hpp"

namespace flumen::gk {

inline constexpr exec::TileShape team_sum_shape{.scratch_doubles = 64, .gpu_threads = 64};

/// Every thread of the team gets the sum of `term(0)` to `term(count - 1)`, in an order that no back end changes.
template <class Term>
FLUMEN_KERNEL double team_sum(const exec::Team& team, int count, const Term& term) {
    constexpr int parts = team_sum_shape.scratch_doubles;
    team.for_each(parts, [&](int part) { team.scratch[part] = 0; });
    for (int first = 0; first < count; first += parts)
        team.for_each(smaller(parts, count - first), [&](int part) { team.scratch[part] += term(first + part); });
    team.barrier();
    double sum = 0;
    for (int part = 0; part < parts; ++part) sum += team.scratch[part];
    team.barrier();
    return sum;
}

}  // namespace flumen::gk
