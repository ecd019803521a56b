// The integration half of assembly: from coefficients at points to the global matrix.
#pragma once

#include "solvers/xmhd/assembly/terms.hpp"

namespace flumen::xmhd {

class Integrator {
public:
    virtual ~Integrator() = default;
    /// The memory that each element of a batch takes, which bounds the batch.
    virtual double bytes_per_element(const Batch& batch, const TermsView& terms) const = 0;
    /// Evaluates the batch, and adds its elements' matrices to the global one.
    virtual void add(const Batch& batch, const TermsView& terms, double* matrix) = 0;
};

/// Sum factorisation: one direction at a time, so that a block costs one matrix product for each derivative of the
/// test function, however many terms it has.
///
///     G[a, b](p) = Σ H[s] H[t] C[as, bt](p, slice)     along φ
///     Y[a, j](p) = Σ G[a, b](p) P[b, j](p)             the trial function
///     K[i, j]    = Σ P[a, i](p) Y[a, j](p)             the test function
class Factorised : public Integrator {
public:
    double bytes_per_element(const Batch& batch, const TermsView& terms) const override;
    void add(const Batch& batch, const TermsView& terms, double* matrix) override;

private:
    Vector inputs_;
    Vector coefficients_;
};

}  // namespace flumen::xmhd
