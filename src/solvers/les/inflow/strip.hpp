// The turbulent inflow that a fringe blends toward, and where it comes from.
#pragma once

#include <memory>

#include "exec/formula_set.hpp"
#include "solvers/les/flow.hpp"

namespace flumen::les {

/// u, v, w on the face below, and θ: by this rank's plane, field, row and column of the fringe.
struct Strip {
    double* values;
    int first_plane;
    int columns;
    int size;  // of one field's plane

    FLUMEN_INLINE double& operator()(int k, int field, int place) const {
        return values[(std::ptrdiff_t{k - first_plane} * 4 + field) * size + place];
    }
};

class StripSource {
public:
    virtual ~StripSource() = default;
    /// Once the slab is known.
    virtual void start(const comm::Communicator& ranks) = 0;
    /// Collective. With the fields that the fringe blends.
    virtual void fill(const Strip& strip, int fields, double time) = 0;

    virtual void save(io::CheckpointWriter&) const {}
    /// From this run's checkpoint, or from that of any other.
    virtual void load(const io::CheckpointReader&) {}
};

/// Sets the strip to the first, and a share of the way to the second.
void mix_strips(const exec::Array<double>& first, const exec::Array<double>& second, double share, const Strip& strip);

std::vector<config::Key> box_keys();
/// `mean` holds u, v, w and θ as formulas of z and t.
std::unique_ptr<StripSource> read_box(const config::Section& inflow, const Flow& flow, const exec::FormulaSet& mean);

std::vector<config::Key> recording_keys();
std::unique_ptr<StripSource> read_recording(config::Case& settings, const Flow& flow, int columns);

/// Takes `columns` that end at column `last`, and moves them `shift` rows along y.
std::unique_ptr<StripSource> sample_precursor(Flow& precursor, int last, int columns, int shift);

}  // namespace flumen::les
