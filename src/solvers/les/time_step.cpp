#include "solvers/les/time_step.hpp"

#include "exec/intrinsics.hpp"

namespace flumen::les {
namespace {

/// Adams-Bashforth damps stably up to a rate of 1 a step, and Runge-Kutta up to 2.5; with the fastest waves, to 1.6.
double damping_limit(const Flow& flow) { return flow.is_runge_kutta ? 1.6 : 0.9; }

}  // namespace

std::vector<config::Key> TimeStep::keys() {
    return {{.path = "time.cfl",
             .help = "The cells that the fastest flow crosses in a step. Default: 0.0625 for ab2, which above 0.1 only "
                     "viscosity keeps stable; 0.3 for rk3.",
             .range = {0, 0.5, true}},
            {.path = "time.dt", .help = "A fixed step, in place of that.", .unit = "time", .range = config::positive}};
}

TimeStep::TimeStep(config::Case& settings, const Flow& flow) : flow_(flow) {
    const auto time = settings.table("time");
    if (!time.has("dt")) {
        time.set_default("cfl", flow.is_runge_kutta ? "0.3" : "0.0625");
        cfl_ = time.number("cfl");
        return;
    }
    fixed_ = time.number("dt");
    const double limit = (flow.is_runge_kutta ? 2.5 : 1) / diffusion_rate(0);
    if (fixed_ > limit)
        time.refuse("dt", fmt::format("is above the limit for this viscosity or diffusivity, {:.4g}", limit));
}

double TimeStep::diffusion_rate(double eddy_viscosity) const {
    const Grid& grid = flow_.grid;
    const Band band = grid.resolved_band();
    const double wavenumber_squared = std::pow((band.columns - 1) * grid.kx_step, 2) +
                                      std::pow((band.rows - 1) * grid.ky_step, 2) + 4 / (grid.dz * grid.dz);
    return wavenumber_squared * std::max(flow_.viscosity + eddy_viscosity,
                                         flow_.heat.diffusivity + eddy_viscosity * flow_.heat.inverse_prandtl);
}

void TimeStep::read_peaks(const comm::Communicator& ranks) {
    exec::download(peaks_.data(), flow_.peaks.data(), sizeof peaks_);
    for (double& peak : peaks_) peak = std::isnan(peak) ? exec::infinity : peak;
    ranks.max_each(peaks_);
    const char* cure = is_fixed() ? "time.dt" : "time.cfl";
    if (std::ranges::count(peaks_, exec::infinity) > 0)
        throw RunError(
            "the velocity or the temperature is NaN or infinite {}. Look at the formulas, or try a smaller {}.",
            place(ranks), cure);
    if (cfl_of(fixed_) > 1)
        throw RunError("the flow crosses {:.3g} cells in a step {}, which is unstable. Try a smaller {}.",
                       cfl_of(fixed_), place(ranks), cure);
}

double TimeStep::choose(double forcing_rate, double damping_rate) const {
    if (is_fixed()) return fixed_;
    const double crossing_rate = cfl_of(1);
    if (flow_.lesgo_compat && crossing_rate > 0) return cfl_ / crossing_rate;
    return std::min(cfl_ / std::max(crossing_rate, forcing_rate),
                    damping_limit(flow_) / (diffusion_rate(peaks_[eddy_viscosity_peak]) + damping_rate));
}

std::string TimeStep::place(const comm::Communicator& ranks) const {
    const Grid& grid = flow_.grid;
    struct Worst {
        double variance = -1;
        int plane = 0;
    } worst;
    const auto u = flow_.storage.download(flow_.u);
    const std::size_t size = std::size_t{2} * grid.modes();
    for (int plane = 0; plane < grid.slab.count(); ++plane) {
        double variance = 0;
        for (std::size_t n = 2; n < size; ++n) variance += std::pow(u[plane * size + n], 2);
        if (std::isnan(variance)) variance = exec::infinity;
        if (variance > worst.variance) worst = {variance, grid.slab.first + plane};
    }
    const int plane = std::ranges::max(ranks.all_gather(worst), {}, &Worst::variance).plane;
    return fmt::format("(u varies most at z = {:.4g})", grid.centre_height(plane));
}

}  // namespace flumen::les
