// The fields that users see, and copies of them for the host.
#pragma once

#include "solvers/edge/plasma/plasma.hpp"

namespace flumen::edge {

struct ShownField {
    exec::FieldInfo info;
    bool is_state;  // or one of the work arrays
    int index;
    double factor = 1;

    Values in(const Stage& stage) const { return is_state ? stage.next[index] : stage.work[index]; }
};

/// Those that the model has.
std::vector<ShownField> shown_fields(const Model& model);

/// For each of `rows` rows from `first` on, the mean over the planes. Only that comes to the host.
std::vector<double> plane_means(Values values, int first, int rows, int planes);
/// This rank's cells, each with the given planes, in the field's unit.
std::vector<double> download_planes(const ShownField& field, const Stage& stage, const std::vector<int>& planes);
/// Collective. The root mean square of the density's departure from its mean over the planes, over that of the mean.
double density_fluctuation(const Stage& stage, const comm::Communicator& ranks);

}  // namespace flumen::edge
