// Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each.hpp"
#include "linalg/planes/layout.hpp"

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

#ifndef __CUDACC__
/// So few planes that their sums stay in registers.
template <class Value, int count, class Series>
FLUMEN_INLINE void sum_planes(const Series& series, int start) {
    Value sums[count] = {};
    for (int j = series.first; j < series.last; ++j) series.add(j, start, sums);
#pragma omp simd
    for (int n = 0; n < count; ++n) series.store(start + n, sums[n]);
}
#endif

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
        const auto series = prepare(row);
        int plane = 0;
        for (; plane + 8 <= planes; plane += 8) sum_planes<Value, 8>(series, plane);
        for (; plane + 4 <= planes; plane += 4) sum_planes<Value, 4>(series, plane);
        for (; plane < planes; ++plane) {
            Value sum{};
            for (int j = series.first; j < series.last; ++j) sum = sum + series.term(j, plane);
            series.store(plane, sum);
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

    template <class Value, int count>
    FLUMEN_INLINE void add(int j, std::int64_t start, Value (&sums)[count]) const {
        FLUMEN_UNROLL
        for (int n = 0; n < count; ++n) sums[n] = sums[n] + term(j, start + n);
    }
};

template <class Term, class Store>
FLUMEN_INLINE Series<Term, Store> series(int first, int last, const Term& term, const Store& store) {
    return {first, last, term, store};
}

/// Its terms are `combine(j, plane, read(j, plane + shift(j)))`, for shifts of at most one plane.
/// A CPU takes the plane that wraps round apart, so that the others are read as vectors.
template <class Shift, class Read, class Combine, class Store>
struct ShiftedSeries {
    int first;
    int last;
    int planes;
    Shift shift;
    Read read;
    Combine combine;
    Store store;

    FLUMEN_INLINE double term(int j, int plane) const {
        return combine(j, plane, read(j, wrapped(plane + shift(j), planes)));
    }

    template <int count>
    FLUMEN_INLINE void add(int j, int start, double (&sums)[count]) const {
        const int first = start + shift(j);
        const auto add_with = [&](int head, int tail) {
            double others[count];
            FLUMEN_UNROLL
            for (int n = 0; n < count; ++n) others[n] = read(j, n == 0 ? head : (n == count - 1 ? tail : first + n));
#pragma omp simd
            for (int n = 0; n < count; ++n) sums[n] += combine(j, start + n, others[n]);
        };
        if (first < 0)
            add_with(planes - 1, first + count - 1);
        else if (first + count > planes)
            add_with(first, 0);
        else {
#pragma omp simd
            for (int n = 0; n < count; ++n) sums[n] += combine(j, start + n, read(j, first + n));
        }
    }
};

template <class Shift, class Read, class Combine, class Store>
FLUMEN_INLINE ShiftedSeries<Shift, Read, Combine, Store> series(int first, int last, int planes, const Shift& shift,
                                                                const Read& read, const Combine& combine,
                                                                const Store& store) {
    return {first, last, planes, shift, read, combine, store};
}

}  // namespace flumen::linalg
