// The indices that pass a test, in order.
#pragma once

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::exec {

/// `marks` holds 1 for an index to keep and 0 for the rest; it is left holding their running count.
inline void select_marked(Array<int>& marks, Array<int>& selected) {
    const int count = marks.count();
    const int total = exclusive_scan(marks);
    selected.resize(static_cast<std::size_t>(total));
    const int* before = marks.data();
    int* out = selected.data();
    for_each("select", total > 0 ? count : 0, [=] FLUMEN_DEVICE(int i) {
        if ((i + 1 < count ? before[i + 1] : total) > before[i]) out[before[i]] = i;
    });
}

}  // namespace flumen::exec
