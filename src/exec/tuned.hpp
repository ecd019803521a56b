// The choices in a launch that `flumen tune` may make.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace flumen::exec {

/// The first of `options`, unless another was found faster for the launch `name` with about `size` items.
/// All must give the same bits. Call it just before that launch.
int tuned(const char* name, const char* what, std::int64_t size, std::initializer_list<int> options);

}  // namespace flumen::exec
