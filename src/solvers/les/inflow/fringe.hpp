// A strip of columns in which the flow is blended toward an inflow, so that wakes do not come round the periodic box.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/inflow/strip.hpp"

namespace flumen::les {

/// The columns after `start`, up to `start + count`, wrapped. There are none in a periodic box.
struct FringeColumns {
    int nx = 1, start = 0, count = 0;
    int ramp = 0;  // of them

    /// 1 for the first.
    FLUMEN_INLINE int depth(int i) const { return i > start ? i - start : i - start + nx; }
    FLUMEN_INLINE bool holds(int i) const { return depth(i) <= count; }
};

FringeColumns read_fringe_columns(const config::Section& inflow, const Grid& grid);

class Fringe {
public:
    Fringe(config::Case& settings, Flow& flow, Flow* precursor);
    static std::vector<config::Key> keys();

    void start(const comm::Communicator& ranks);
    double memory(Range slab) const { return source_ ? 32.0 * slab.count() * flow_.grid.ny * columns_.count : 0; }
    bool brings_turbulence() const { return source_ != nullptr && !has_precursor_; }
    void apply(const Step& step);
    void save(io::CheckpointWriter& checkpoint) const {
        if (source_) source_->save(checkpoint);
    }
    void load(const io::CheckpointReader& checkpoint) {
        if (source_) source_->load(checkpoint);
    }
    /// The cells that a uniform inflow crosses in unit time, at the top.
    double crossing_rate(double time) const;
    /// u, v, w and θ of a uniform inflow, as formulas of z and t; else empty.
    const std::vector<config::Formula>& uniform_target() const { return target_; }

private:
    Multiplier read_shift(const config::Section& inflow);

    Flow& flow_;
    FringeColumns columns_;
    std::vector<config::Formula> target_;
    bool blends_heat_ = false;
    exec::FormulaSet formulas_;
    const Sweep* sweep_ = nullptr;
    exec::Array<double> weights_;  // by site
    exec::Array<double> targets_;  // by plane and field; with a source, a Strip
    std::unique_ptr<StripSource> source_;
    bool has_precursor_;
    exec::Array<int> places_;  // in the strip, by site
};

}  // namespace flumen::les
