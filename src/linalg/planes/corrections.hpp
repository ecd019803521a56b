// What the last solves added to their first guesses. The combination of those that leaves the least error, in the norm
// of the matrix, improves the next guess (Fischer 1998).
#pragma once

#include <deque>

#include "linalg/planes/matrix.hpp"

namespace flumen::linalg {

class Corrections {
public:
    static constexpr int most = 3;

    Corrections(const PlaneMatrix& matrix, int count);

    /// Collective. To be followed by `keep` with the solution, or by `forget`.
    void improve(const double* b, double* x);
    void keep(const double* x);
    void forget() { known_ = 0; }

private:
    const PlaneMatrix& matrix_;
    std::deque<exec::Array<double>> corrections_;  // newest first
    int known_ = 0;
    exec::Array<double> image_;
    comm::ExactSums sums_;
};

}  // namespace flumen::linalg
