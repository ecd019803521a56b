// The tables [gravity] and [background] of a case.
#pragma once

#include <vector>

#include "config/case.hpp"
#include "exec/array.hpp"
#include "solvers/amr/gravity/strata.hpp"

namespace flumen::amr {

class Gravity {
public:
    Gravity(config::Case& settings, const Geometry& geometry);

    bool exists() const { return !table_.empty(); }
    bool has_background() const { return has_background_; }
    /// Whether the background of a cell differs from the mean of its children's by more than rounding.
    bool is_curved() const { return has_background_ && (strata_.is_radial || is_shell_); }
    void set_folds(const Vec<Fold, face_count>& folds) { strata_.folds = folds; }

    Strata host_view() const;
    /// Touches the device.
    Strata view() const;

    static std::vector<config::Key> keys();

private:
    Strata strata_;
    bool has_background_ = false;
    bool is_shell_;
    std::vector<Strata::Entry> table_;
    mutable exec::Array<Strata::Entry> on_device_;
};

}  // namespace flumen::amr
