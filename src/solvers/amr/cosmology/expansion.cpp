#include "solvers/amr/cosmology/expansion.hpp"

#include <cmath>
#include <numbers>

#include "config/error.hpp"
#include "numerics/quadrature.hpp"

namespace flumen::amr {

std::vector<config::Key> Expansion::keys() {
    return {{.path = "cosmology.omega_matter",
             .help = "Density of all matter today, over the critical. With it, the run's time is the scale factor, and "
                     "lengths are comoving Mpc. GRAFIC files give it, the next two and time.start.",
             .range = config::positive,
             .fixed = true},
            {.path = "cosmology.omega_lambda",
             .help = "Likewise, of the cosmological constant. Default: what makes space flat.",
             .fixed = true},
            {.path = "cosmology.hubble",
             .help = "H0.",
             .fallback = "70",
             .unit = "km/s/Mpc",
             .range = {10, 1000},
             .fixed = true},
            {.path = "cosmology.omega_baryon",
             .help = "The gas's part of omega_matter. A run with gas needs it.",
             .range = config::positive,
             .fixed = true},
            {.path = "cosmology.most_expansion",
             .help = "The share by which the scale factor may grow in a step.",
             .fallback = "0.02",
             .range = {.least = 0, .most = 0.2, .open_below = true}}};
}

Expansion::Expansion(config::Case& settings) {
    const auto table = settings.table("cosmology");
    const auto time = settings.table("time");
    matter = table.number("omega_matter");
    table.set_default("omega_lambda", fmt::format("{:.15g}", 1 - matter));
    lambda = table.number("omega_lambda");
    hubble = table.number("hubble");
    baryons = settings.table("hydro").flag("enabled") ? table.number("omega_baryon") : 0;
    if (baryons > matter) table.refuse("omega_baryon", "must not exceed cosmology.omega_matter");
    if (!time.has("start") || time.number("start") <= 0)
        time.refuse("start", "must be given, as the first scale factor, and be above zero");
    start = time.number("start");
    const double last = time.has("end") ? std::max(1.0, time.number("end")) : 1;
    for (int n = 1; n <= 4096; ++n)
        if (const double a = last * n / 4096; !(rate(a) > 0))
            table.refuse("omega_lambda", fmt::format("gives a universe that does not expand at a = {:.3g}", a));
}

double Expansion::rate(double a) const {
    return std::sqrt(matter / (a * a * a) + (1 - matter - lambda) / (a * a) + lambda);
}

double Expansion::elapsed(double from, double to) const {
    const double span = std::log(to / from);
    return numerics::integral(0, span, 1 + static_cast<int>(std::fabs(span) / 0.05), [&](double log) {
        const double a = from * std::exp(log);
        return 1 / (a * a * rate(a));
    });
}

double Expansion::after(double from, double dt, double most) const {
    if (elapsed(from, most) <= dt) return most;
    double a = from;
    for (int n = 0; n < 6; ++n) a += (dt - elapsed(from, a)) * a * a * a * rate(a);
    return a;
}

/// Heath (1977), with a = s² to make the integrand smooth.
double Expansion::growth(double a) const {
    return 2.5 * matter * rate(a) *
           numerics::integral(0, std::sqrt(a), 64, [&](double s) { return 2 * s / std::pow(s * s * rate(s * s), 3); });
}

double Expansion::growth_rate(double a) const {
    return (2.5 * matter / growth(a) - 1.5 * matter / a - (1 - matter - lambda)) / std::pow(a * rate(a), 2);
}

Scales Expansion::scales(double a) const {
    const double per_second = hubble * 1e5 / cgs::megaparsec;
    const double critical = 3 * per_second * per_second / (8 * std::numbers::pi * cgs::gravitation);
    return {a * cgs::megaparsec, a * a / per_second, matter * critical / (a * a * a), a};
}

}  // namespace flumen::amr
