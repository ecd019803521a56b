// What the operating system says of this machine.
#pragma once

#include <cstddef>
#include <string>

namespace flumen::exec {

/// Physical memory, or less if a batch system or container limits this process.
std::size_t host_memory();
std::size_t host_peak_memory();
std::string processor_name();
/// Seconds on a steady clock.
double wall_clock();

}  // namespace flumen::exec
