#pragma once

#include <cstddef>
#include <memory>

namespace flumen::io {

/// Host memory that is used again and never cleared, because fresh pages cost more than filling them does.
class Scratch {
public:
    /// What it held is lost if it grows.
    template <class T>
    T* room_for(std::size_t count) {
        if (count * sizeof(T) > capacity_) {
            memory_.reset();
            capacity_ = count * sizeof(T) / 2 * 3 + sizeof(T);
            memory_ = std::make_unique_for_overwrite<std::byte[]>(capacity_);
        }
        return reinterpret_cast<T*>(memory_.get());
    }

private:
    std::unique_ptr<std::byte[]> memory_;
    std::size_t capacity_ = 0;
};

}  // namespace flumen::io
