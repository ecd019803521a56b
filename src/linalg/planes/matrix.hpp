// A mass on the diagonal plus a stencil, on the device. Products need no assembled values.
#pragma once

#include <vector>

#include "comm/exact_sum.hpp"
#include "linalg/planes/layout.hpp"
#include "linalg/planes/pattern.hpp"

namespace flumen::linalg {

class PlaneMatrix {
public:
    /// Collective. `coefficients` is the array that the stencil reads, for as long as this lives.
    PlaneMatrix(const PlaneLayout& layout, const Stencil& stencil, const double* coefficients);

    const PlaneLayout& layout() const { return layout_; }
    StencilKind kind() const { return kind_; }
    const std::vector<Place>& places() const { return places_; }
    /// Where each row's entries off the diagonal begin, and their columns.
    const std::vector<int>& starts() const { return starts_; }
    const std::vector<Reach>& columns() const { return columns_; }
    const int* device_starts() const { return device_starts_.data(); }
    /// Whether any rank's rows reach into its ghosts.
    bool couples_ranks() const { return couples_ranks_; }

    double* mass() { return mass_.data(); }

    /// `result` = `given` + `sign` (the stencil + `mass_weight` times the mass) x.
    struct Product {
        double* x;
        double* result;
        double sign = 1;
        double mass_weight = 1;
        const double* given = nullptr;  // null is zero
    };
    /// Collective, and fills the ghosts of `x`. Adds x . (`result` + `given`) to sum number `which`, if there are sums.
    void multiply(const Product& product, comm::ExactSumView sums = {}, int which = 0) const;

    /// A row of values for each diagonal, and then one for each entry.
    int assembled_rows() const { return term_starts_.count() - 1; }
    void assemble(double* values) const {
        fill(coefficients_, mass_.data(), assembled_rows(), layout_.planes(), values);
    }
    void find_diagonal(double* values) const {
        fill(coefficients_, mass_.data(), layout_.rows(), layout_.planes(), values);
    }
    /// The mean over the planes of each assembled row.
    void average(double* values) const;

    void fill(const double* coefficients, const double* mass, int rows, int planes, double* values) const;

private:
    const PlaneLayout& layout_;
    StencilKind kind_;
    const double* coefficients_;
    std::vector<Place> places_;
    std::vector<int> starts_;
    std::vector<Reach> columns_;
    bool couples_ranks_ = false;

    exec::Array<SideWeights> sides_;
    exec::Array<LinkWeights> links_;
    exec::Array<double> mass_;
    exec::Array<int> device_starts_;
    exec::Array<int> term_starts_;
    exec::Array<Weighted> terms_;
    mutable exec::Array<double> means_;  // of the masses, and then of the coefficients
};

}  // namespace flumen::linalg
