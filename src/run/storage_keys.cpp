#include "run/storage_keys.hpp"

#include <cfloat>

namespace flumen::run {

std::vector<config::Key> storage_keys() {
    using config::Type;
    return {{.path = "output.precision",
             .type = Type::choice,
             .help = "Of the stored fields.",
             .fallback = "\"double\"",
             .choices = {"double", "single"}},
            {.path = "output.compress",
             .type = Type::flag,
             .help = "Deflate VTKHDF files, which loses nothing. Default: if there is a tolerance."},
            {.path = "output.tolerance",
             .help = "In VTKHDF files, round each value of a field by at most this share of it, to compress it well.",
             .range = {.least = 0, .most = 0.5, .open_below = true}}};
}

io::Storage read_storage(const config::Section& output) {
    const double tolerance = output.has("tolerance") ? output.number("tolerance") : 0;
    const io::Storage storage{.single_precision = output.text("precision") == "single",
                              .compressed = output.has("compress") ? output.flag("compress") : tolerance > 0,
                              .tolerance = tolerance};
    if (tolerance > 0 && !storage.compressed)
        output.refuse("tolerance", "would lose digits and save nothing with output.compress = false");
    if (tolerance > 0 && storage.single_precision && tolerance < FLT_EPSILON / 2)
        output.refuse("tolerance", "is finer than single precision, 6e-8; set output.precision = \"double\"");
    return storage;
}

}  // namespace flumen::run
