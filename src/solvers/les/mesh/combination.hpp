// Linear combinations of planes and their horizontal derivatives, written as on paper and evaluated mode by mode.
#pragma once

#include <algorithm>
#include <vector>

#include "solvers/les/mesh/storage.hpp"

namespace flumen::les {

/// A function of the wavenumber that multiplies a combination, such as a filter. From `Transforms::add_multiplier`.
struct Multiplier {
    int id = -1;
};

struct Combination {
    /// (value + x ∂x + y ∂y) of one plane.
    struct Term {
        Field field;
        int plane;
        double value, x, y;
    };

    std::vector<Term> terms{};
    double constant = 0;
    Multiplier multiplier{};  // applies to the whole sum, so it comes last
};

/// Zero for a field that the case lacks.
inline Combination at(Field field, int plane) {
    Combination sum;
    if (field) sum.terms.push_back({field, plane, 1, 0, 0});
    return sum;
}

inline Combination uniform(double value) { return {.constant = value}; }

inline Combination operator*(double factor, Combination sum) {
    for (auto& term : sum.terms) term = {term.field, term.plane, factor * term.value, factor * term.x, factor * term.y};
    sum.constant *= factor;
    return sum;
}

inline Combination operator+(Combination sum, const Combination& more) {
    for (const auto& term : more.terms) {
        const auto same = std::ranges::find_if(
            sum.terms, [&](const auto& other) { return other.field.id == term.field.id && other.plane == term.plane; });
        if (same == sum.terms.end())
            sum.terms.push_back(term);
        else
            *same = {term.field, term.plane, same->value + term.value, same->x + term.x, same->y + term.y};
    }
    std::erase_if(sum.terms, [](const auto& term) { return term.value == 0 && term.x == 0 && term.y == 0; });
    sum.constant += more.constant;
    return sum;
}

inline Combination operator-(const Combination& a, const Combination& b) { return a + -1.0 * b; }

// Of a combination that holds no derivative yet.
inline Combination ddx(Combination sum) {
    for (auto& term : sum.terms) term = {term.field, term.plane, 0, term.value, 0};
    return {sum.terms};
}
inline Combination ddy(Combination sum) {
    for (auto& term : sum.terms) term = {term.field, term.plane, 0, 0, term.value};
    return {sum.terms};
}

inline Combination filtered(Multiplier filter, Combination sum) {
    sum.multiplier = filter;
    return sum;
}

// The two-point average and difference in z.
inline Combination mean_at_face(Field centred, int k) { return 0.5 * (at(centred, k - 1) + at(centred, k)); }
inline Combination mean_at_centre(Field faced, int k) { return mean_at_face(faced, k + 1); }
inline Combination slope_at_face(const Grid& grid, Field centred, int k) {
    return 1 / grid.dz * (at(centred, k) - at(centred, k - 1));
}
inline Combination slope_at_centre(const Grid& grid, Field faced, int k) { return slope_at_face(grid, faced, k + 1); }

}  // namespace flumen::les
