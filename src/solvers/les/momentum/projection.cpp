#include "solvers/les/momentum/projection.hpp"

#include "exec/timers.hpp"
#include "solvers/les/mesh/loops.hpp"

namespace flumen::les {

using Path = linalg::Tridiagonal::Path;

std::vector<config::Key> Projection::keys() {
    return {{.path = "parallel.pressure",
             .type = config::Type::choice,
             .help = "Each rank solves whole columns, or the solve passes from slab to slab, which sends less and "
                     "waits more. The bits are the same.",
             .fallback = "\"transpose\"",
             .choices = {"transpose", "pipeline"}}};
}

Projection::Projection(config::Case& settings, Flow& flow)
    : flow_(flow),
      path_(settings.table("parallel").text("pressure") == "pipeline" ? Path::pipeline : Path::transpose) {}

double Projection::memory(Range slab, int ranks) const {
    const double copies = ranks > 1 && path_ == Path::transpose ? 2.5 : 0.5;
    return copies * sizeof(Complex) * flow_.grid.modes() * slab.count();
}

void Projection::start(const comm::Communicator& ranks) {
    const Grid& grid = flow_.grid;
    // Times dz², so that the mean mode's last pivot is exactly zero.
    std::vector<linalg::TridiagonalRow> rows(grid.nz, {1, -2, 1});
    rows.front() = {0, -1, 1};
    rows.back() = {1, -1, 0};
    std::vector<double> shifts;
    for (int row = 0; row < grid.ny; ++row)
        for (int column = 0; column < grid.width(); ++column) {
            const Mode mode = mode_at(grid, row, column);
            shifts.push_back(-grid.dz * grid.dz * (mode.kx * mode.kx + mode.ky * mode.ky));
        }
    poisson_.emplace(ranks, rows, shifts, path_);
}

void Projection::apply(const Step& step, double leak) {
    const exec::Phase phase("pressure");
    const Grid grid = flow_.grid;
    const Field potential = flow_.tendency[0];  // which has been used
    const Modes phi = flow_.modes(potential);
    const Divergence divergence(flow_);
    flow_.storage.exchange_halos({{flow_.w, 0, 1}});
    for_each_mode("pressure.divergence", grid, grid.slab, [=] FLUMEN_DEVICE(int k, const Mode& mode) {
        phi(k, mode.index) = (mode.is_resolved ? grid.dz * grid.dz : 0) * divergence(k, mode);
    });
    for (const End* end : {&flow_.bottom, &flow_.top}) {
        if (leak == 0) break;
        const int face = end->face(grid), cell = end->cell(grid);
        const double factor = end->inward() * leak * grid.dz;
        const Modes txz = flow_.modes(flow_.stress[xz]), tyz = flow_.modes(flow_.stress[yz]);
        for_each_mode(
            "pressure.leak", grid, grid.slab.within({cell, cell + 1}), [=] FLUMEN_DEVICE(int k, const Mode& mode) {
                phi(k, mode.index) =
                    phi(k, mode.index) + factor * (mode.ddx(txz(face, mode.index)) + mode.ddy(tyz(face, mode.index)));
            });
    }
    poisson_->solve(&phi(grid.slab.first, 0));
    flow_.storage.exchange_halos({{potential, 1, 0}});

    // φ is the scheme's blend of this stage's pressure and the last one's. What a fringe or a solid adds comes a stage
    // late, and fits no weight of Runge-Kutta's, so with them the pressure is the mean over the step.
    const bool is_mean = flow_.is_runge_kutta && (grid.keeps_nyquist || flow_.solids.drag);
    const Modes p = flow_.modes(flow_.pressure);
    const double per_time = 1 / (step.dt * (is_mean ? 1 : step.new_weight));
    const double memory = is_mean && !step.is_first() ? -1 : step.old_weight / step.new_weight;
    for_each_mode("pressure.project", grid, grid.slab, [=] FLUMEN_DEVICE(int k, const Mode& mode) {
        const int n = mode.index;
        const Complex here = phi(k, n);
        const Complex u = divergence.u(k, n) - mode.ddx(here), v = divergence.v(k, n) - mode.ddy(here);
        const Complex w =
            (mode.is_mean ? 0 : 1) * (divergence.w(k, n) - divergence.per_dz * (here - phi(larger(k - 1, 0), n)));
        p(k, n) = per_time * here - memory * p(k, n);
        divergence.u(k, n) = u;
        divergence.v(k, n) = v;
        divergence.w(k, n) = w;
    });
}

}  // namespace flumen::les
