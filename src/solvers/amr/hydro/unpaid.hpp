// The magnetic energy that new blocks hold beyond what their gas can spare.
#pragma once

#include "comm/exact_sum.hpp"

namespace flumen::amr {

struct Unpaid {
    comm::ExactSumView sum;
    bool is_booked;

#if defined(__CUDACC__) || !defined(FLUMEN_CUDA)
    FLUMEN_KERNEL void add(double energy, int leaf) const {
        if (is_booked && energy > 0) sum.add(0, energy, leaf);
    }
#endif
};

}  // namespace flumen::amr
