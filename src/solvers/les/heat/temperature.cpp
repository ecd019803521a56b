#include "solvers/les/heat/temperature.hpp"

#include "exec/timers.hpp"
#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {

Temperature::Temperature(Flow& flow)
    : flow_(flow), old_tendency_(flow.storage.add({"old_heating", Form::modes, Life::saved})) {}

void Temperature::advance(const Step& step) const {
    const exec::Phase phase("heat");
    const Modes theta = flow_.modes(flow_.temperature), heating = flow_.modes(flow_.heating),
                old = flow_.modes(old_tendency_);
    const Modes qx = flow_.modes(flow_.heat_flux[0]), qy = flow_.modes(flow_.heat_flux[1]),
                qz = flow_.modes(flow_.heat_flux[2]);
    const double per_dz = 1 / flow_.grid.dz;
    const double now = step.dt * step.new_weight, before = step.dt * step.old_weight;
    for_each_mode("heat.advance", flow_.grid, flow_.grid.slab, [=] FLUMEN_DEVICE(int k, const Mode& mode) {
        const int n = mode.index;
        const Complex rate =
            heating(k, n) - mode.ddx(qx(k, n)) - mode.ddy(qy(k, n)) - per_dz * (qz(k + 1, n) - qz(k, n));
        theta(k, n) = theta(k, n) + (now * rate + before * old(k, n));
        old(k, n) = rate;
    });
}

void Temperature::add_buoyancy() const {
    if (flow_.heat.buoyancy == 0) return;
    const exec::Phase phase("heat");
    const Modes theta = flow_.modes(flow_.temperature), lift = flow_.modes(flow_.tendency[2]);
    const double half = flow_.heat.buoyancy / 2;
    const Grid& grid = flow_.grid;
    for_each_mode("heat.buoyancy", grid, grid.slab.within(grid.inner_faces()),
                  [=] FLUMEN_DEVICE(int k, const Mode& mode) {
                      const int n = mode.index;
                      lift(k, n) = lift(k, n) + (mode.is_mean ? 0 : half) * (theta(k - 1, n) + theta(k, n));
                  });
}

}  // namespace flumen::les
