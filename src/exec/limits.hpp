// What the device can do at best, as two trivial kernels find it.
#pragma once

namespace flumen::exec {

/// Bytes read and written in a second, in arrays that no cache holds.
double measure_bandwidth();
/// FP64 operations in a second, without tensor cores. A fused multiply-add is two.
double measure_flop_rate();

}  // namespace flumen::exec
