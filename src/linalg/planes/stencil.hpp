// Symmetric operators that look the same from every plane, but for their coefficients. Each row has fixed weights.
// The coefficients stand in one array: a row for each row and ghost, and then one for the link ahead of each.
#pragma once

#include <vector>

#include "config/portable.hpp"

namespace flumen::linalg {

/// Two whole numbers that say roughly where a row lies in its mesh. They only guide the order of elimination.
using Place = Vec<int, 2>;

/// Diffusion within a plane, and to the same row in the next planes.
struct SideWeights {
    /// Of one neighbour. A missing one is the row itself.
    struct Side {
        int row = 0;
        Vec<int, 2> beside{};   // its own neighbours to either side
        double own = 0;         // on the difference to it, times this row's coefficient
        double other = 0;       // likewise, times its coefficient
        Vec<double, 2> skew{};  // on its differences to those beside it, times its coefficient
    };

    Vec<Side, 4> sides{};
    double between_planes = 0;
};

/// Diffusion along lines that pass from row to row and from plane to plane. A link between rows a and b has the energy
///     coefficient(k) [rising (b[k + 1] - a[k]) + falling (b[k] - a[k + 1])]^2.
struct LinkWeights {
    struct Link {
        int row = 0;
        double rising = 0;
        double falling = 0;
    };

    Link ahead;
    Link behind;
};

enum class StencilKind {
    smoothing,  // only the sides' `own` weights, and no coefficients
    diffusion,  // the sides, and between the planes
    links,
    sides_and_links,
    /// Even rows are as with `sides_and_links`. The odd row after each has sides of its own, and its unknown adds to
    /// the bracket of the link ahead of that row, times the `rising` of the odd row's links.
    paired
};

/// For this rank's rows.
struct Stencil {
    StencilKind kind;
    std::vector<Place> places;
    std::vector<SideWeights> sides{};
    std::vector<LinkWeights> links{};
};

struct StencilView {
    const SideWeights* sides;
    const LinkWeights* links;
    int first_link;  // among the coefficients' rows

    /// What flows out of a row. `x(row, shift)` and `c(row, shift)` give an unknown and a coefficient, `shift` planes
    /// on. They may be numbers, vectors of them, or symbols.
    template <StencilKind kind, class X, class C>
    FLUMEN_INLINE auto outflow(int row, const X& x, const C& c) const {
        if constexpr (kind == StencilKind::smoothing)
            return unweighted(row, x);
        else if constexpr (kind == StencilKind::diffusion)
            return through_sides(row, x, c) + between_planes(row, x, c);
        else if constexpr (kind == StencilKind::links)
            return along_links(row, x, c);
        else if constexpr (kind == StencilKind::paired)
            return through_sides(row, x, c) + along_paired_links(row, x, c);
        else
            return through_sides(row, x, c) + along_links(row, x, c);
    }

private:
    template <class X>
    FLUMEN_INLINE auto unweighted(int row, const X& x) const {
        const auto part = [&](int s) { return sides[row].sides[s].own * (x(row, 0) - x(sides[row].sides[s].row, 0)); };
        return (part(0) + part(1)) + (part(2) + part(3));
    }

    template <class X, class C>
    FLUMEN_INLINE auto through_sides(int row, const X& x, const C& c) const {
        const auto part = [&](int s) {
            const SideWeights::Side& side = sides[row].sides[s];
            const auto other = x(side.row, 0);
            return c(side.row, 0) * (side.other * (x(row, 0) - other) + side.skew[0] * (x(side.beside[0], 0) - other) +
                                     side.skew[1] * (x(side.beside[1], 0) - other));
        };
        return c(row, 0) * unweighted(row, x) + ((part(0) + part(1)) + (part(2) + part(3)));
    }

    template <class X, class C>
    FLUMEN_INLINE auto between_planes(int row, const X& x, const C& c) const {
        const auto part = [&](int shift) { return (c(row, 0) + c(row, shift)) * (x(row, 0) - x(row, shift)); };
        return sides[row].between_planes * (part(-1) + part(1));
    }

    template <class X, class C>
    FLUMEN_INLINE auto along_links(int row, const X& x, const C& c) const {
        const auto flux = [&](const LinkWeights::Link& link, int a, int b, int k) {
            return c(first_link + a, k) *
                   (link.rising * (x(b, k + 1) - x(a, k)) + link.falling * (x(b, k) - x(a, k + 1)));
        };
        const LinkWeights::Link& ahead = links[row].ahead;
        const LinkWeights::Link& behind = links[row].behind;
        return (behind.rising * flux(behind, behind.row, row, -1) + behind.falling * flux(behind, behind.row, row, 0)) -
               (ahead.rising * flux(ahead, row, ahead.row, 0) + ahead.falling * flux(ahead, row, ahead.row, -1));
    }

    template <class X, class C>
    FLUMEN_INLINE auto along_paired_links(int row, const X& x, const C& c) const {
        const LinkWeights& own = links[row / 2 * 2];
        const LinkWeights& odd = links[row / 2 * 2 + 1];
        const auto flux = [&](const LinkWeights::Link& link, double weight, int a, int b, int k) {
            return c(first_link + a, k) * (link.rising * (x(b, k + 1) - x(a, k)) +
                                           link.falling * (x(b, k) - x(a, k + 1)) + weight * x(a + 1, k));
        };
        const auto ahead = [&](int k) { return flux(own.ahead, odd.ahead.rising, row / 2 * 2, own.ahead.row, k); };
        const auto behind = [&](int k) { return flux(own.behind, odd.behind.rising, own.behind.row, row, k); };
        if (row % 2 == 1) return odd.ahead.rising * ahead(0);
        return (own.behind.rising * behind(-1) + own.behind.falling * behind(0)) -
               (own.ahead.rising * ahead(0) + own.ahead.falling * ahead(-1));
    }
};

}  // namespace flumen::linalg
