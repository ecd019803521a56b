// How near a benchmark's hot kernels come to the device's limits, from the counts in its [[kernel]] tables.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "run/simulation.hpp"

namespace flumen::cli {

class KernelCounts {
public:
    static void add_keys(config::Schema& schema);
    explicit KernelCounts(config::Case& settings);

    /// Collective. Takes further steps, with each launch timed, and adds "limits" and "kernels" to `result`.
    void add_shares(run::Simulation& simulation, const comm::Communicator& ranks, nlohmann::ordered_json& result) const;
    static void print_shares(const nlohmann::ordered_json& result);

private:
    struct Count {
        std::vector<std::string> launches;
        std::string per;
        double bytes;
        double flops;
    };
    std::vector<Count> counts_;
};

}  // namespace flumen::cli
