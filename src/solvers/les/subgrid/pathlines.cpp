#include "solvers/les/subgrid/pathlines.hpp"

#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {
namespace detail {

/// The two points on either side of a place on one axis, and the weight of the second.
struct Bracket {
    int low, high;
    double weight;
};

FLUMEN_INLINE Bracket periodic_bracket(int index, double shift, int period) {
    const double whole = std::floor(shift);
    // No stable step moves fluid by a period; the clamp only keeps a broken one inside the array.
    int low = index + static_cast<int>(smaller<double>(period - 1, larger<double>(1 - period, whole)));
    low += low < 0 ? period : (low >= period ? -period : 0);
    return {low, low + 1 == period ? 0 : low + 1, shift - whole};
}

template <int count>
void follow_pathlines(Flow& flow, const std::vector<Field>& fields, const std::vector<Field>& targets, double elapsed,
                      PathlineRules rules) {
    const Grid grid = flow.grid;
    Vec<Sites, count> from{};
    Vec<Sites, larger(count, 3)> moved{};
    for (int n = 0; n < count; ++n) from[n] = flow.sites(fields[n]);
    for (int n = 0; n < larger(count, 3); ++n) moved[n] = flow.sites(targets[n]);
    const Real3 cells_per_speed{-elapsed / grid.dx, -elapsed / grid.dy, -elapsed / grid.dz};
    // The heights of the end planes above their faces, in cells.
    const double bottom = rules.walls_at_centres && flow.bottom.is_wall() ? 0.5 : 0;
    const double top = rules.walls_at_centres && flow.top.is_wall() ? 0.5 : 0;
    const double bottom_stretch = 1 / (1 - bottom), top_stretch = 1 / (1 - top);
    constexpr double reach = halo_depth;

    for_each_site("subgrid.pathlines", grid, grid.own_planes(), [=] FLUMEN_DEVICE(int k, const Site& site) {
        const double moves = k == 0 && rules.bottom_stays ? 0 : 1;
        const Bracket x = periodic_bracket(site.i, moves * cells_per_speed[0] * moved[0](k, site.index), grid.nx);
        const Bracket y = periodic_bracket(site.j, moves * cells_per_speed[1] * moved[1](k, site.index), grid.ny);
        const double rise = smaller(reach, larger(-reach, moves * cells_per_speed[2] * moved[2](k, site.index)));

        const double height = k + rise + (k == 0 ? bottom : (k == grid.nz ? -top : 0));
        const double from_top = grid.nz - height;
        double plane = height < 1 ? larger(0.0, (height - bottom) * bottom_stretch) : height;
        plane = from_top < 1 ? grid.nz - larger(0.0, (from_top - top) * top_stretch) : plane;
        const int below =
            larger(k - halo_depth, smaller(static_cast<int>(plane), smaller(k + halo_depth, grid.nz) - 1));
        const double upper = plane - below;

        const int corners[4] = {grid.site(x.low, y.low), grid.site(x.high, y.low), grid.site(x.low, y.high),
                                grid.site(x.high, y.high)};
        const double weights[4] = {(1 - x.weight) * (1 - y.weight), x.weight * (1 - y.weight),
                                   (1 - x.weight) * y.weight, x.weight * y.weight};
        double values[count];
        FLUMEN_UNROLL
        for (int n = 0; n < count; ++n) {
            const double* planes = &from[n](k, 0);
            const int offset = (below - k) * grid.sites();
            double low = 0, high = 0;
            FLUMEN_UNROLL
            for (int corner = 0; corner < 4; ++corner) {
                low += weights[corner] * planes[offset + corners[corner]];
                high += weights[corner] * planes[offset + grid.sites() + corners[corner]];
            }
            values[n] = (1 - upper) * low + upper * high;
        }
        FLUMEN_UNROLL
        for (int n = 0; n < count; ++n) moved[n](k, site.index) = values[n];
    });
}

}  // namespace detail

void follow_pathlines(Flow& flow, const std::vector<Field>& fields, const std::vector<Field>& moved, double elapsed,
                      PathlineRules rules) {
    switch (fields.size()) {
        case 2: return detail::follow_pathlines<2>(flow, fields, moved, elapsed, rules);
        case 4: return detail::follow_pathlines<4>(flow, fields, moved, elapsed, rules);
        case 5: return detail::follow_pathlines<5>(flow, fields, moved, elapsed, rules);
        default: return detail::follow_pathlines<7>(flow, fields, moved, elapsed, rules);
    }
}

}  // namespace flumen::les
