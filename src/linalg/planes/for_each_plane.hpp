// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each.hpp"

namespace flumen::linalg {

/// Runs `body(row, plane)`. The planes of a row are neighbouring threads on a GPU, and a vector loop on a CPU.
template <class Body>
void for_each_plane(const char* name, int rows, int planes, const Body& body) {
#ifdef __CUDACC__
    exec::for_each(name, std::int64_t{rows} * planes, [=] FLUMEN_DEVICE(unsigned i) {
        const unsigned row = i / planes;
        body(static_cast<int>(row), static_cast<int>(i - row * planes));
    });
#else
    exec::for_each(name, rows, [=](int row) {
        FLUMEN_VECTOR_LOOP
        for (int plane = 0; plane < planes; ++plane) body(row, plane);
    });
#endif
}

/// For each row, `prepare(row)` returns a series: `store(plane, sum)` gets the sum of `term(j, plane)` for j from
/// `first` to before `last`. A CPU keeps the planes innermost, and a GPU the terms.
template <class Value, class Prepare>
void sum_each_plane(const char* name, int rows, int planes, const Prepare& prepare) {
#ifdef __CUDACC__
    for_each_plane(name, rows, planes, [=] FLUMEN_DEVICE(int row, int plane) {
        const auto series = prepare(row);
        Value sum{};
#pragma unroll 8
        for (int j = series.first; j < series.last; ++j) sum = sum + series.term(j, plane);
        series.store(plane, sum);
    });
#else
    exec::for_each(name, rows, [=](int row) {
        constexpr int batch = 64;
        const auto series = prepare(row);
        if (planes == 1) {
            Value sum{};
            for (int j = series.first; j < series.last; ++j) sum = sum + series.term(j, 0);
            return series.store(0, sum);
        }
        for (int start = 0; start < planes; start += batch) {
            const int count = smaller(batch, planes - start);
            Value sums[batch];
            for (int n = 0; n < count; ++n) sums[n] = {};
            for (int j = series.first; j < series.last; ++j) series.add(j, start, count, sums);
            FLUMEN_VECTOR_LOOP
            for (int n = 0; n < count; ++n) series.store(start + n, sums[n]);
        }
    });
#endif
}

template <class Term, class Store>
struct Series {
    int first;
    int last;
    Term term;
    Store store;

    template <class Value>
    FLUMEN_INLINE void add(int j, int start, int count, Value* sums) const {
        FLUMEN_VECTOR_LOOP
        for (int n = 0; n < count; ++n) sums[n] = sums[n] + term(j, start + n);
    }
};

template <class Term, class Store>
FLUMEN_INLINE Series<Term, Store> series(int first, int last, const Term& term, const Store& store) {
    return {first, last, term, store};
}

}  // namespace flumen::linalg
