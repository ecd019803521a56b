#pragma once

#include <numbers>

#include "config/random.hpp"
#include "solvers/les/mesh/grid.hpp"

namespace flumen::les {

/// Uniform, with an rms of 1. It depends on the cell of the whole grid and on `stream` alone.
FLUMEN_INLINE double cell_noise(const Grid& grid, int i, int j, int k, std::uint64_t stream) {
    const auto cell = static_cast<std::uint64_t>((std::int64_t{k} * grid.ny + j) * grid.nx + i);
    return std::numbers::sqrt3 * config::uniform_of(config::mix_bits(config::mix_bits(stream) ^ cell));
}

}  // namespace flumen::les
