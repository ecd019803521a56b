// What was done to the gas besides the conservative update, summed since the run began.
#pragma once

namespace flumen::amr {

struct Ledger {
    double retried_cells = 0;  // whose faces were redone at first order
    double floored_cells = 0;
    double mass_added = 0;  // by floors and sources
    double energy_added = 0;
};

}  // namespace flumen::amr
