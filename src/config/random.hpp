// Random numbers as hashes, so that no rank count, thread count or restart changes them: SplitMix64 (Steele, Lea and
// Flood 2014).
#pragma once

#include <cstdint>

#include "config/portable.hpp"

namespace flumen::config {

/// What a stream adds to its counter for each number.
inline constexpr std::uint64_t random_stride = 0x9E3779B97F4A7C15;

/// It keeps zero, so a hash is built with `mix_bits`.
FLUMEN_INLINE std::uint64_t scramble(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
    return bits ^ (bits >> 31);
}

FLUMEN_INLINE std::uint64_t mix_bits(std::uint64_t hash) { return scramble(hash + random_stride); }

/// In [-1, 1).
FLUMEN_INLINE double uniform_of(std::uint64_t hash) { return static_cast<double>(hash >> 11) * 0x1p-52 - 1; }

}  // namespace flumen::config
