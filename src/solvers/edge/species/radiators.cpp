#include "solvers/edge/species/radiators.hpp"

#include "atomic/element.hpp"
#include "atomic/log_axis.hpp"
#include "config/text.hpp"
#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {
namespace {

constexpr int points = 512;
constexpr double coldest = 0.1;  // eV
constexpr double hottest = 1e4;

}  // namespace

std::vector<config::Key> radiator_keys() {
    using config::Type;
    std::vector<std::string> symbols;
    for (const auto& element : atomic::elements())
        if (element.charge > 1) symbols.push_back(config::lower_case(element.symbol));
    return {config::label_of("radiator"),
            {.path = "radiator.element", .type = Type::choice, .help = "For its cooling curve.", .choices = symbols},
            {.path = "radiator.fraction", .help = "Its density over the electrons'.", .range = {0, 1}},
            {.path = "radiator.residence",
             .help = "ne tau, for that curve. 1e19 is coronal.",
             .fallback = "5e16",
             .unit = "s/m^3",
             .range = {1e15, 1e19}},
            {.path = "radiator.cooling",
             .type = Type::field,
             .help = "A curve of your own, in place of an element's.",
             .unit = "W m^3",
             .variables = {"Te"}}};
}

std::vector<double> read_cooling_curve(config::Case& settings) {
    std::vector<double> curve;
    for (const auto& keys : settings.entries("radiator")) {
        curve.resize(points, 0.0);
        const double fraction = keys.number("fraction");
        const auto* element = keys.has("cooling") ? nullptr : &atomic::element(keys.text("element"));
        const config::Formula own = element == nullptr ? keys.field("cooling") : config::Formula();
        const double residence = element == nullptr ? 0 : keys.number("residence");
        for (int n = 0; n < points; ++n) {
            const double te = atomic::spaced(coldest, hottest, n, points);
            const double rate = element == nullptr ? own(&te) / elementary_charge : element->cooling(te, residence);
            if (!(rate >= 0 && std::isfinite(rate)))
                keys.refuse("cooling", fmt::format("must be finite and not negative, but is not at Te = {:.3g}", te));
            curve[n] += fraction * rate;
        }
    }
    return curve;
}

void radiate(const Stage& ions, Values electrons, const exec::Array<double>& cooling_curve) {
    const double* curve = cooling_curve.data();
    linalg::for_each_plane("radiators.cool", ions.grid.cells, ions.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = ions.grid.at(cell, k);
        const auto at = atomic::locate(ions.star[field::electron_temperature](place), coldest, hottest, points);
        const double power = electrons(place) * electrons(place) * at.mix(curve[at.index], curve[at.index + 1]);
        double& radiation = ions.work[work::radiation](place);
        radiation = power + (ions.physics.neutrals ? radiation : 0);
        ions.next[field::electron_temperature](place) -= ions.h * power / (1.5 * ions.next[field::density](place));
    });
}

}  // namespace flumen::edge
