// Means over planes and time, and their spectra along x, summed from the modes by Parseval's theorem.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

class Profiles {
public:
    explicit Profiles(Flow& flow);

    void add(double weight) const;
    void clear() const { flow_.storage.clear(sums_); }
    /// Collective. Adds profiles.csv and spectra.csv on the root.
    void add_tables(const comm::Communicator& ranks, double total_weight,
                    std::map<std::string, std::string>& tables) const;

private:
    Flow& flow_;
    Field sums_;
};

}  // namespace flumen::les
