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

    std::size_t size() const {
        std::size_t product = 1;
        for (const auto along : count) product *= along;
        return product;
    }
    bool is_empty() const { return size() == 0; }
};

}  // namespace flumen::io
