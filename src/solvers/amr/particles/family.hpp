// Particles of one kind, as columns of numbers. Their order is arbitrary, and no result depends on it.
#pragma once

#include <cstdint>
#include <string>

#include "exec/field_set.hpp"

namespace flumen::amr {

/// The attributes follow these. A particle that has left the domain has a negative `id` until it is dropped.
namespace column {
enum : std::uint8_t { position, velocity = position + 3, mass = velocity + 3, id, count };
}

struct Family {
    std::string name;
    bool is_tracer = false;
    bool is_nearest = false;  // it meets the mesh in its own cell, not by a cloud
    exec::FieldSet values{};
    int count = 0;
    exec::Array<int> leaves{};  // of each, as of the last `Migration::settle`

    /// Loses the values if it must grow.
    void resize(std::size_t particles) {
        if (particles > 2'000'000'000)
            throw exec::OutOfMemory("one rank would hold more than 2e9 particles of a family, which is its limit");
        if (particles > values.capacity()) values.reserve(particles + (values.capacity() > 0 ? particles / 4 : 0));
        count = static_cast<int>(particles);
    }
};

}  // namespace flumen::amr
