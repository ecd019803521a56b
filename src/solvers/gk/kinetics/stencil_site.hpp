// What the sweeps for g, on the grid and in moments, take from other points. Include this only in files that CMake
// lists under KERNELS.
#pragma once

#include "solvers/gk/kinetics/lanes.hpp"
#include "solvers/gk/stage.hpp"

namespace flumen::gk {

struct alignas(16) StencilSite {
    Spot spot;
    Vec<int, plane_stencil_size> stencil;
    LandingRows landing_rows;
    Vec<Real4, 4> x_weights;
    Vec<Real4, 4> y_weights;
    AlongField along;

    FLUMEN_KERNEL void prepare(const Stage& stage, const Spot& at) {
        const Landings& landings = stage.mesh.landings[at.table];
        stencil = plane_stencil(at.point, stage.mesh.rows[at.table]);
        landing_rows = stage.mesh.landing_rows[at.table];
        along = AlongField::of(landings.length);
        for (int n = 0; n < 4; ++n) {
            x_weights[n] = cubic_weights(landings.x[n]);
            y_weights[n] = cubic_weights(landings.y[n]);
            along.damping[n] *= stage.model.along_damping;
        }
    }

    /// The slope of `f` along the field, and the fourth difference that damps it. `planes` are those of the landings.
    template <class Lanes, class Read>
    FLUMEN_KERNEL void along_field(const Vec<const double*, 4>& planes, std::ptrdiff_t width, const Lanes& lanes,
                                   const Read& f, typename Lanes::Values& slopes,
                                   typename Lanes::Values& fourths) const {
        FLUMEN_UNROLL_ON_CPU
        for (int n = 0; n < 4; ++n) {
            Vec<Read, 16> block;
            FLUMEN_UNROLL
            for (int entry = 0; entry < 16; ++entry)
                block[entry] = lanes.read(planes[n] + landing_rows[n][entry / 4] * width + entry % 4 * width);
            const Real4 x = x_weights[n];
            const Real4 y = y_weights[n];
            const double slope = along.slope[n];
            const double damping = along.damping[n];
            lanes.each([&](Lane lane) {
                const double excess =
                    interpolate(x, y, [&](int row, int column) { return block[4 * row + column][lane]; }) - f[lane];
                slopes[lane] = n == 0 ? slope * excess : slopes[lane] + slope * excess;
                fourths[lane] = n == 0 ? damping * excess : fourths[lane] + damping * excess;
            });
        }
    }
};

}  // namespace flumen::gk
