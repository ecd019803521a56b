// What was done to the gas besides the conservative update, summed since the run began.
#pragma once

#include <array>
#include <utility>

namespace flumen::amr {

struct Ledger {
    double retried_cells = 0;  // whose faces were redone at first order
    double floored_cells = 0;
    double mass_added = 0;  // by floors and sources
    double energy_added = 0;
};

/// By their names in the series and in checkpoints.
inline constexpr std::array ledger_entries{
    std::pair{"retried_cells", &Ledger::retried_cells}, std::pair{"floored_cells", &Ledger::floored_cells},
    std::pair{"mass_added", &Ledger::mass_added}, std::pair{"energy_added", &Ledger::energy_added}};

}  // namespace flumen::amr
