// Arrays in the device's memory. They hold numbers and offsets, never pointers, so that replay can move them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <type_traits>
#include <vector>

#include "config/error.hpp"
#include "exec/device.hpp"

namespace flumen::exec {

struct OutOfMemory : RunError {
    using RunError::RunError;
};

/// How many ranks use this rank's device.
void set_device_sharers(int ranks);
int device_sharers();

/// The bytes that this rank's arrays may take: its share of the device, or FLUMEN_MEMORY_GB if that is less.
std::size_t memory_budget();
/// Throws OutOfMemory if `bytes` are over the budget.
void require_memory(double bytes);

/// Every live array: its start and its bytes.
const std::map<std::byte*, std::size_t>& registered_arrays();

namespace detail {
void* allocate_registered(std::size_t bytes);
struct ReleaseRegistered {
    void operator()(void* memory) const;
};
}  // namespace detail

/// The host reaches its elements only through `upload`, `download` and `fetch`.
template <class T>
class Array {
    static_assert(std::is_trivially_copyable_v<T> && !std::is_pointer_v<T>);

public:
    Array() = default;
    explicit Array(std::size_t size) { resize(size); }

    /// Loses the content if it grows. An array that grows again gets room to spare, so that steps seldom allocate.
    void resize(std::size_t size) {
        if (size > capacity_) {
            const std::size_t wanted = capacity_ == 0 ? size : size + size / 2;
            *this = {};
            memory_.reset(detail::allocate_registered(wanted * sizeof(T)));
            capacity_ = wanted;
        }
        size_ = size;
    }

    void resize_and_keep(std::size_t size) {
        if (size > capacity_) {
            Array grown(size + size / 2);
            copy(grown.data(), data(), size_ * sizeof(T));
            *this = std::move(grown);
        }
        size_ = size;
    }

    void assign_bytes(std::size_t size, int byte) {
        resize(size);
        fill_bytes(data(), byte, size * sizeof(T));
    }

    void upload(const std::vector<T>& values) {
        resize(values.size());
        exec::upload(data(), values.data(), size_ * sizeof(T));
    }

    std::vector<T> download() const {
        std::vector<T> values(size_);
        exec::download(values.data(), data(), size_ * sizeof(T));
        return values;
    }

    T fetch(std::size_t index) const {
        T value{};
        exec::download(&value, data() + index, sizeof(T));
        return value;
    }

    T* data() { return static_cast<T*>(memory_.get()); }
    const T* data() const { return static_cast<const T*>(memory_.get()); }
    std::size_t size() const { return size_; }
    int count() const { return static_cast<int>(size_); }

private:
    std::unique_ptr<void, detail::ReleaseRegistered> memory_;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// Host memory for copies to and from the device.
class Staging {
public:
    std::byte* reserve(std::size_t bytes) {
        if (bytes > capacity_) {
            memory_.reset();
            capacity_ = bytes + bytes / 2;
            memory_.reset(allocate_staging(capacity_));
        }
        return data();
    }
    std::byte* data() { return static_cast<std::byte*>(memory_.get()); }

private:
    std::unique_ptr<void, void (*)(void*)> memory_{nullptr, release_staging};
    std::size_t capacity_ = 0;
};

}  // namespace flumen::exec
