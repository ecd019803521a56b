// A parallel loop over three indices. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each.hpp"

namespace flumen::exec {

namespace detail {

#ifdef __CUDACC__

template <class Body>
__global__ void __launch_bounds__(128) box_kernel(int rows, int columns, const __grid_constant__ Body body) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < rows * columns) body(static_cast<int>(blockIdx.y), i / columns, i % columns);
}

template <class Body>
struct Box {
    int layers, rows, columns, threads;
    Body body;
    void operator()() const {
        box_kernel<<<dim3((rows * columns - 1) / threads + 1, layers), threads>>>(rows, columns, body);
    }
};

#else

template <class Body>
struct Box {
    int layers, rows, columns, threads;
    Body body;

    void operator()() const {
#pragma omp parallel if (threads > 1)
        run_share();
    }

    [[gnu::flatten]] void run_share() const {
        const Body own = body;
        const int width = columns;
#pragma omp for schedule(static) collapse(2) nowait
        for (int layer = 0; layer < layers; ++layer)
            for (int row = 0; row < rows; ++row) {
                FLUMEN_VECTOR_LOOP
                for (int column = 0; column < width; ++column) own(layer, row, column);
            }
    }
};

#endif

}  // namespace detail

/// Runs `body(layer, row, column)` for every triple, in no order. Columns are the vector lanes; layers are < 65536.
template <class Body>
void for_each_in_box(const char* name, int layers, int rows, int columns, const Body& body) {
    if (layers <= 0 || rows <= 0 || columns <= 0) return;
    const int threads = detail::threads_for_loop(name, std::int64_t{layers} * rows * columns, 2048);
    launch(name, detail::Box<Body>{layers, rows, columns, threads, body});
}

}  // namespace flumen::exec
