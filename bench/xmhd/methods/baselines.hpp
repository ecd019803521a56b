// The three ways in which M3D-C1 integrates, to check and to time the solver's own against.
//
// They are given every help: the translator's merged coefficients, so the fewest terms; real shape functions for a
// harmonic; resident tables in the layout that suits them; and the same batches and matrix.
#pragma once

#include "solvers/xmhd/assembly/integrator.hpp"

namespace flumen::xmhd {

class Baseline : public Integrator {
public:
    enum Method : int {
        by_column,  // "J": for each trial function, term and point, one product updates all the test functions
        by_entry,   // "I-J": each entry is summed alone
        separated   // a matrix for each term, and then their sum
    };

    explicit Baseline(Method method) : method_(method) {}

    double bytes_per_element(const Batch& batch, const TermsView& terms) const override;
    void add(const Batch& batch, const TermsView& terms, double* matrix) override;

private:
    Method method_;
    Vector inputs_;
    Vector coefficients_;
    Vector shapes_;
    Vector term_matrices_;
};

}  // namespace flumen::xmhd
