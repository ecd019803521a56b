#include "io/compression.hpp"

#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <limits>

#include "config/error.hpp"

namespace flumen::io {

template <class Stored>
bool round_values(std::span<const double> values, double tolerance, Stored* rounded) {
    // With k digits after the leading one, rounding errs by 2^-(k+1) at most.
    constexpr int digits = DBL_MANT_DIG - 1;
    const int kept = tolerance > 0 ? std::clamp(-std::ilogb(tolerance) - 1, 0, digits) : digits;
    const std::uint64_t last_kept = std::uint64_t{1} << (digits - kept);
    int too_large = 0;
    for (std::size_t n = 0; n < values.size(); ++n) {
        const double size = std::abs(values[n]);
        const auto bits = (std::bit_cast<std::uint64_t>(values[n]) + last_kept / 2) & ~(last_kept - 1);
        // Subnormal numbers have no digits to spare, and the largest would be rounded to infinity.
        const double value = size >= DBL_MIN && size < DBL_MAX / 2 ? std::bit_cast<double>(bits) : values[n];
        too_large |= static_cast<int>(std::abs(value) > std::numeric_limits<Stored>::max() && size <= DBL_MAX);
        rounded[n] = static_cast<Stored>(value);
    }
    return too_large == 0;
}

template <class T>
std::vector<unsigned char> deflated_chunk(std::span<const T> values, std::size_t capacity) {
    std::vector<unsigned char> shuffled(capacity * sizeof(T));
    const auto* bytes = reinterpret_cast<const unsigned char*>(values.data());
    for (std::size_t byte = 0; byte < sizeof(T); ++byte) {
        unsigned char* row = &shuffled[byte * capacity];
        for (std::size_t n = 0, count = values.size(); n < count; ++n) row[n] = bytes[n * sizeof(T) + byte];
    }

    // Shuffled numbers repeat in runs, so zlib need not search for longer patterns.
    z_stream stream{};
    if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, MAX_WBITS, 8, Z_RLE) != Z_OK)
        throw RunError("no memory is left to compress a snapshot");
    std::vector<unsigned char> packed(deflateBound(&stream, shuffled.size()));
    stream.next_in = shuffled.data();
    stream.avail_in = static_cast<uInt>(shuffled.size());
    stream.next_out = packed.data();
    stream.avail_out = static_cast<uInt>(packed.size());
    const int status = deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    if (status != Z_STREAM_END) throw RunError("a snapshot cannot be compressed: {}", zError(status));
    return {packed.data(), stream.next_out};
}

template bool round_values(std::span<const double>, double, double*);
template bool round_values(std::span<const double>, double, float*);
template std::vector<unsigned char> deflated_chunk(std::span<const double>, std::size_t);
template std::vector<unsigned char> deflated_chunk(std::span<const float>, std::size_t);
template std::vector<unsigned char> deflated_chunk(std::span<const int>, std::size_t);
template std::vector<unsigned char> deflated_chunk(std::span<const std::uint8_t>, std::size_t);

}  // namespace flumen::io
