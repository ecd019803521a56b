// The whole of f at some points, on each rank that holds a part of it.
#pragma once

#include "comm/exchange.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

class Columns {
public:
    /// The values that are gathered at a time: enough to fill a GPU, and few enough for a CPU's cache.
    static constexpr int most_values = exec::on_gpu ? 1 << 22 : 1 << 17;

    explicit Columns(const Decomposition& split) : exchange_(split.same_planes()) {}

    static int most_points(const PhaseView& phase) {
        return std::max(1, most_values / (phase.all_species * phase.all_mu * phase.all_v));
    }
    /// Collective among the ranks of the same planes. Returns [spot][species][mu][v], until the next call.
    const double* gather(const Stage& stage, const double* f, const Spot* spots, int count);

private:
    comm::Exchange exchange_;
    exec::Array<double> values_;
};

}  // namespace flumen::gk
