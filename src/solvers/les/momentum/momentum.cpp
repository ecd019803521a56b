#include "solvers/les/momentum/momentum.hpp"

#include "exec/timers.hpp"
#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {

std::vector<config::Key> Momentum::keys() {
    return {{.path = "sponge.height",
             .help = "Above it, departures from the plane means are damped, to absorb waves.",
             .unit = "length",
             .range = {.least = 0}},
            {.path = "sponge.frequency",
             .help = "The rate of that damping at the top.",
             .unit = "1/time",
             .range = config::positive}};
}

Momentum::Momentum(config::Case& settings, Flow& flow) : flow_(flow) {
    for (int axis = 0; axis < 3; ++axis)
        old_tendency_[axis] = flow.storage.add(
            {fmt::format("old_tendency_{}", "xyz"[axis]), Form::modes, Life::saved, flow.unit("m/s2")});
    if (const auto sponge = settings.table("sponge"); sponge.has("height") || sponge.has("frequency")) {
        sponge_height_ = sponge.number("height");
        sponge_frequency_ = sponge.number("frequency");
        if (sponge_height_ >= flow.grid.lz)
            sponge.refuse("height", fmt::format("must lie below the top, {}", flow.grid.lz));
    }
}

void Momentum::start() {
    const Grid& grid = flow_.grid;
    std::vector<double> rates(grid.nz + 1);
    for (int k = 0; k <= grid.nz; ++k) {
        const double depth = std::max(0.0, grid.centre_height(k) - sponge_height_) / (grid.lz - sponge_height_);
        rates[k] = sponge_frequency_ / 2 * (1 - std::cos(std::numbers::pi * depth));
    }
    sponge_.upload(rates);
}

void Momentum::advance(const Step& step, const PlaneForcing& forcing) const {
    const exec::Phase phase("momentum");
    const auto modes = [&](Field field) { return flow_.modes(field); };
    const Modes u = modes(flow_.u), v = modes(flow_.v), w = modes(flow_.w);
    const Modes cx = modes(flow_.tendency[0]), cy = modes(flow_.tendency[1]), cz = modes(flow_.tendency[2]);
    const Modes old_x = modes(old_tendency_[0]), old_y = modes(old_tendency_[1]), old_z = modes(old_tendency_[2]);
    const auto& stress = flow_.stress;
    const Modes txx = modes(stress[xx]), tyy = modes(stress[yy]), tzz = modes(stress[zz]);
    const Modes txy = modes(stress[xy]), txz = modes(stress[xz]), tyz = modes(stress[yz]);
    const double* sponge = sponge_.data();
    const double per_dz = 1 / flow_.grid.dz;
    const double now = step.dt * step.new_weight, before = step.dt * step.old_weight;

    for_each_mode("momentum.advance", flow_.grid, flow_.grid.slab, [=] FLUMEN_DEVICE(int k, const Mode& mode) {
        const int n = mode.index;
        const double mean = mode.is_mean ? 1 : 0;
        const double damping = (1 - mean) * 0.5 * (sponge[k] + sponge[k + 1]);
        const double inner = k > 0 ? 1 : 0;  // w stays zero on the bottom
        const Complex u_now = u(k, n), v_now = v(k, n), w_now = w(k, n);

        const Complex rx = cx(k, n) - mode.ddx(txx(k, n)) - mode.ddy(txy(k, n)) - per_dz * (txz(k + 1, n) - txz(k, n)) +
                           forcing.rotation * v_now - damping * u_now + Complex{mean * forcing.x, 0};
        const Complex ry = cy(k, n) - mode.ddx(txy(k, n)) - mode.ddy(tyy(k, n)) - per_dz * (tyz(k + 1, n) - tyz(k, n)) -
                           forcing.rotation * u_now - damping * v_now + Complex{mean * forcing.y, 0};
        const Complex rz = inner * (cz(k, n) - mode.ddx(txz(k, n)) - mode.ddy(tyz(k, n)) -
                                    per_dz * (tzz(k, n) - tzz(larger(k - 1, 0), n)) - sponge[k] * w_now);

        const Complex u_next = u_now + now * rx + before * old_x(k, n);
        const Complex v_next = v_now + now * ry + before * old_y(k, n);
        const Complex w_next = w_now + now * rz + before * old_z(k, n);
        u(k, n) = u_next;
        v(k, n) = v_next;
        w(k, n) = w_next;
        old_x(k, n) = rx;
        old_y(k, n) = ry;
        old_z(k, n) = rz;
    });
}

}  // namespace flumen::les
