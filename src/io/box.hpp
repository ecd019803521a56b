#pragma once

#include <cstddef>
#include <vector>

namespace flumen::io {

/// One rank's part of a global array, last index fastest.
struct Box {
    std::vector<std::size_t> shape;
    std::vector<std::size_t> start;
    std::vector<std::size_t> count;

    /// Whole rows of a table.
    static Box rows(std::size_t total, std::size_t first, std::size_t count, std::size_t width) {
        return {{total, width}, {first, 0}, {count, width}};
    }

    bool is_empty() const {
        std::size_t size = 1;
        for (const auto along : count) size *= along;
        return size == 0;
    }
};

}  // namespace flumen::io
