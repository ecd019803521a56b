// How the numbers of a snapshot are stored. Any HDF5 library reads them back, with its stock filters.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace flumen::io {

struct Storage {
    bool single_precision = false;
    bool compressed = false;  // shuffle and deflate, which lose nothing
    double tolerance = 0;     // the relative error by which a value may be rounded, so that it deflates well

    /// For what must stay exact.
    Storage lossless() const { return {.compressed = compressed}; }
};

/// Rounds each value to the fewest binary digits that keep it within `tolerance` of its own size; zero keeps them all.
/// Of double or float. False if one is too large for that type.
template <class Stored>
bool round_values(std::span<const double> values, double tolerance, Stored* rounded);

/// One chunk as HDF5's filters shuffle and deflate would store it. Zeros fill it up to `capacity` values.
template <class T>
std::vector<unsigned char> deflated_chunk(std::span<const T> values, std::size_t capacity);

}  // namespace flumen::io
