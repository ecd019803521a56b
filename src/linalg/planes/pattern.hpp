// The stencil of a symmetric operator that looks the same from every plane, but for its coefficients:
//     (A x)(row, k) = mass(row, k) x(row, k) + sum over entries of value(k) [x(column, k + shift) - x(row, k)],
// where each value is a fixed linear combination of coefficients, which change from step to step.
#pragma once

#include <vector>

#include "config/portable.hpp"

namespace flumen::linalg {

/// A row, and a step of -1, 0 or 1 planes.
struct Reach {
    int row = 0;
    int shift = 0;

    friend bool operator==(Reach, Reach) = default;
};

struct Weighted {
    Reach at;
    double weight = 0;
};

/// Two whole numbers that say roughly where a row lies in its mesh. They only guide the order of elimination.
using Place = Vec<int, 2>;

class PlanePattern {
public:
    struct Entry {
        Reach column;
        std::vector<Weighted> terms;  // of the coefficients
    };

    PlanePattern(std::vector<Place> places, int planes)
        : places_(std::move(places)), planes_(planes), entries_(places_.size()) {}

    /// Adds coefficient(`source`, k) (a . x) (b . x) to the quadratic form x . A x, for every plane k. The weights
    /// of `a` add up to zero, as do those of `b`. Rows of other ranks are left out, so each rank adds all that it sees.
    void add_product(int source, double weight, const std::vector<Weighted>& a, const std::vector<Weighted>& b);

    const std::vector<Place>& places() const { return places_; }
    const std::vector<std::vector<Entry>>& entries() const { return entries_; }

private:
    void add(Reach row, Reach column, int source, double weight);

    std::vector<Place> places_;  // of this rank's rows
    int planes_;
    std::vector<std::vector<Entry>> entries_;
};

}  // namespace flumen::linalg
