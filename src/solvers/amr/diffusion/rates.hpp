// The rates at which diffusion changes the state.
#pragma once

#include "comm/exact_sum.hpp"
#include "solvers/amr/diffusion/diffusing.hpp"

namespace flumen::amr {

struct RateJob {
    DiffusingView values;  // with their halos
    Processes processes;
    exec::FieldView rates;  // of the state's fields from `first_field` on
    int first_field;
    bool is_electric_field_given = false;  // `values` hold it in place of B
};

/// Every call is collective.
class DiffusionRates {
public:
    explicit DiffusionRates(const GasModel& model) : model_(model) {}

    /// The fields that those processes change: the first, and how many.
    std::pair<int, int> changed_fields(const Processes& processes) const;
    void find(Mesh& mesh, const RateJob& job);

private:
    const GasModel& model_;
    exec::Array<double> registers_;
    exec::Array<double> skins_;
};

/// Adds `weight` times the heat that enters through the walls in unit time.
void add_wall_heat(const Mesh& mesh, const DiffusingView& values, double weight, const comm::ExactSumView& sum);

}  // namespace flumen::amr
