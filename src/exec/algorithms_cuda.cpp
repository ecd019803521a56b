#include <bit>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>

#include "exec/algorithms.hpp"
#include "exec/for_each.hpp"

namespace flumen::exec {
namespace {

/// CUB is called twice: to ask for its workspace, and to work.
template <class Call>
void with_workspace(const char* name, Call call) {
    static Array<std::byte> workspace(1 << 20);
    std::size_t bytes = 0;
    open_launch(name);
    call(nullptr, bytes);
    workspace.resize(bytes);
    call(workspace.data(), bytes);
    close_launch(name, false);
}

__global__ void copy_ends(const int* sums, int length, int* ends) {
    ends[threadIdx.x] = sums[(threadIdx.x + 1) * length];
}

/// Pinned memory that a kernel writes straight to, which is quicker than a copy after it.
template <class T>
T* results(std::size_t count) {
    static Staging memory;
    return reinterpret_cast<T*>(memory.reserve(std::max<std::size_t>(count, 16) * sizeof(T)));
}

}  // namespace

void exclusive_scan(Array<int>& counts, std::span<int> ends) {
    const int count = counts.count();
    counts.resize_and_keep(count + 1);  // the extra place gets the total
    with_workspace("scan", [&](void* workspace, std::size_t& bytes) {
        cub::DeviceScan::ExclusiveSum(workspace, bytes, counts.data(), counts.data(), count + 1);
    });
    const int* sums = counts.data();
    const int length = count / static_cast<int>(ends.size());
    int* result = results<int>(ends.size());
    copy_ends<<<1, ends.size()>>>(sums, length, result);
    synchronize();
    std::copy_n(result, ends.size(), ends.begin());
    counts.resize(count);
}

void group_by_key(const Array<int>& keys, int limit, Array<int>& order, std::vector<int>& starts) {
    static Array<int> indices;
    static Array<int> sorted_keys;
    static Array<int> first_of_key;
    const int count = keys.count();
    for (auto* array : {&indices, &sorted_keys, &order}) array->resize(count);
    first_of_key.resize(limit + 1);
    int* index = indices.data();
    int* sorted = sorted_keys.data();
    int* first = first_of_key.data();

    for_each("sort.indices", count, [=] FLUMEN_DEVICE(int i) { index[i] = i; });
    if (count > 0)
        with_workspace("sort", [&](void* workspace, std::size_t& bytes) {
            cub::DeviceRadixSort::SortPairs(workspace, bytes, keys.data(), sorted, index, order.data(), count, 0,
                                            std::bit_width(static_cast<unsigned>(limit)));
        });
    for_each("sort.starts", count + 1, [=] FLUMEN_DEVICE(int i) {
        const int last = i < count ? sorted[i] : limit;
        for (int key = i > 0 ? sorted[i - 1] + 1 : 0; key <= last; ++key) first[key] = i;
    });
    starts = first_of_key.download();
}

double largest(const Array<double>& values) {
    double* result = results<double>(1);
    if (values.size() == 0) return 0;
    with_workspace("largest", [&](void* workspace, std::size_t& bytes) {
        cub::DeviceReduce::Max(workspace, bytes, values.data(), result, values.count());
    });
    synchronize();
    return *result;
}

double* detail::scratch_pool(std::size_t doubles) {
    static Array<double> pool;
    pool.resize(doubles);
    return pool.data();
}

}  // namespace flumen::exec
