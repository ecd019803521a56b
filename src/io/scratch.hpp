#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace flumen::io {

/// Host memory that is not cleared, and lies on huge pages: small ones cost more to map than to fill.
class Scratch {
public:
    /// What it held is lost if it grows.
    template <class T>
    T* room_for(std::size_t count) {
        if (count * sizeof(T) > capacity_) grow(count * sizeof(T));
        return static_cast<T*>(memory_.get());
    }

private:
    void grow(std::size_t bytes);

    std::unique_ptr<void, void (*)(void*)> memory_{nullptr, std::free};
    std::size_t capacity_ = 0;
};

}  // namespace flumen::io
