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

/// The mean and the moments of each field, over the planes and over time, summed on the device.
class Statistics {
public:
    static constexpr int moments = 3;

    Statistics(std::vector<ShownField> fields, const Grid& grid);

    void add(const Stage& stage, double dt);
    double duration() const { return duration_; }
    /// By name, for this rank's cells: "<field>_mean", "_deviation" and "_skewness".
    std::map<std::string, std::vector<double>> results() const;

    void save(io::CheckpointWriter& checkpoint) const;
    void resume(const io::CheckpointReader& checkpoint);

private:
    std::vector<ShownField> fields_;
    const Grid& grid_;
    exec::Array<double> sums_;  // by cell, field and power
    double duration_ = 0;
};

}  // namespace flumen::edge
