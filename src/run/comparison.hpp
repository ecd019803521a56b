// Benchmarks that time one part of a solver against other methods, in the same run.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "comm/communicator.hpp"
#include "config/case.hpp"
#include "config/registry.hpp"

namespace flumen::run {

/// Registered under a solver's name, it measures all the benchmarks of that solver.
class Comparison {
public:
    using Figures = std::vector<std::pair<std::string, double>>;

    virtual ~Comparison() = default;
    /// Collective. The figures include `speedup`, over the best of the other methods.
    virtual Figures measure(const config::CaseSource& source, const comm::Communicator& ranks) const = 0;
};

using Comparisons = config::Registry<Comparison>;

}  // namespace flumen::run
