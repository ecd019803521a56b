// The two passes over f that make a stage. f and its work space are four arrays, known by their numbers.
#pragma once

#include "solvers/gk/stage.hpp"

namespace flumen::gk {

struct Terms {
    bool motion = true;  // with the dissipation
    bool lbd = false;
};

/// With k = g + (q / m) dA/dt df/dv, where f is array `stage` and g is array `result`:
///     result = base_weight base + stage_weight stage + older_weight older + step k,   sum = sum_from + sum_step k.
struct Update {
    static constexpr int none = -1;

    int stage = 0;
    int result = 0;
    int base = 0;
    double step = 0;
    int a_rate = field::a_rate;
    int sum = none;
    int sum_from = none;
    double sum_step = 0;
    int older = none;  // never with a sum; without it, base_weight is 1 and stage_weight 0
    double base_weight = 1;
    double stage_weight = 0;
    double older_weight = 0;
};

class Sweeps {
public:
    virtual ~Sweeps() = default;

    /// Writes g of array `from` into array `to`, and adds this rank's part to `current_rate` and to the books.
    virtual void find_rate(const Stage& stage, int from, int to, Terms terms) = 0;
    /// Also sets this rank's part of the result's moments, and starts its halos.
    virtual void update(const Stage& stage, const Update& update) = 0;
    virtual void wait_for_halos() = 0;
};

}  // namespace flumen::gk
