// Means over time at every cell's centre.
#pragma once

#include "solvers/les/output/quantity.hpp"
#include "solvers/les/turbines/turbines.hpp"

namespace flumen::les {

class VolumeMeans {
public:
    VolumeMeans(Flow& flow, const Turbines& turbines);

    const std::vector<Quantity>& quantities() const { return quantities_; }
    void add(double weight) const;
    void clear() const;

private:
    struct SiteSum {
        Field from, sum;
    };

    /// Returns the field of its sums.
    Field add_mean(const std::string& name, const std::string& unit);

    Flow& flow_;
    const Sweep* sweep_;
    std::vector<Field> swept_;  // in the order of the sweep's stage
    std::vector<SiteSum> site_sums_;
    std::vector<Quantity> quantities_;
};

}  // namespace flumen::les
