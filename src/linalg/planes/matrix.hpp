// The values of a PlanePattern's operator, on the device.
#pragma once

#include <vector>

#include "linalg/planes/layout.hpp"
#include "linalg/planes/pattern.hpp"

namespace flumen::linalg {

class PlaneMatrix {
public:
    /// Collective.
    PlaneMatrix(const PlaneLayout& layout, const PlanePattern& pattern);

    const PlaneLayout& layout() const { return layout_; }
    const std::vector<Place>& places() const { return places_; }
    /// Where each row's entries begin, and their columns.
    const std::vector<int>& starts() const { return starts_; }
    const std::vector<Reach>& columns() const { return columns_; }
    /// Whether any rank's rows reach into its ghosts.
    bool couples_ranks() const { return couples_ranks_; }

    /// One array on the device: the masses, and then the entries, each with its planes side by side.
    const double* values() const { return values_.data(); }
    const int* device_starts() const { return device_starts_.data(); }
    const double* diagonal() const { return diagonal_.data(); }

    /// To be set before `fill`.
    double* mass() { return values_.data(); }
    void fill(const double* coefficients);

    /// Both are collective, and fill the ghosts of `x`. The second leaves out the mass, so its results add up to zero.
    void apply(double* x, double* result) const { multiply(x, 1, result); }
    void apply_stencil(double* x, double* result) const { multiply(x, 0, result); }
    void divide_by_diagonal(const double* x, double* result) const;

    /// The same sizes as `values`, and the whole diagonal, as an assembled matrix has them.
    void assemble(double* values) const;

    void multiply(double* x, double mass_weight, double* result) const;

private:
    const PlaneLayout& layout_;
    std::vector<Place> places_;
    std::vector<int> starts_{0};
    std::vector<Reach> columns_;
    bool couples_ranks_ = false;

    exec::Array<int> device_starts_;
    exec::Array<Reach> device_columns_;
    exec::Array<int> term_starts_;
    exec::Array<Weighted> terms_;
    exec::Array<double> values_;
    exec::Array<double> diagonal_;
};

}  // namespace flumen::linalg
