// Optically thin cooling, de/dt = -n² Λ(T), with Λ a power law between the rows of a table. Integrated exactly
// (Townsend 2009), so it limits no step.
#include "config/table.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/sources/source.hpp"

namespace flumen::amr {
namespace {

/// From this temperature up to the next row's, Λ = loss (T/temperature)^exponent.
struct Row {
    double temperature;
    double loss;
    double exponent;
};

/// Follows dT/ds = -Λ(T) for `span`. Nothing cools below the first row, and the last law holds without end.
FLUMEN_KERNEL double cooled(const Row* rows, int count, double temperature, double span) {
    int n = -1;
    for (int above = count; above - n > 1;) {
        const int middle = (n + above) / 2;
        (rows[middle].temperature < temperature ? n : above) = middle;
    }
    for (; n >= 0; --n) {
        const Row row = rows[n];
        const double depth = std::log(temperature / row.temperature);
        const double power = 1 - row.exponent;
        const double cooling_span = temperature / (row.loss * std::exp(row.exponent * depth));
        const double to_row = cooling_span * (power == 0 ? depth : -std::expm1(-power * depth) / power);
        if (span < to_row) {
            const double share = span / cooling_span;
            return larger(row.temperature,
                          temperature * std::exp(power == 0 ? -share : std::log1p(-power * share) / power));
        }
        span -= to_row;
        temperature = row.temperature;
    }
    return temperature;
}

class Cooling : public Source {
public:
    Cooling(const config::Section& entry, const GasModel& model)
        : kelvin_(entry.number("table_temperature")), per_mass_(entry.number("particles_per_mass")) {
        if (model.cosmology)
            entry.refuse("kind", "cannot be cooling with cosmology, whose units change with the scale factor");
        const auto [name, content] = entry.file("table");
        const config::Table table(content, name, config::Table::Rows::curve, {{2, 2}});
        const auto& temperature = table.column_at(0);
        const auto& loss = table.column_at(1);
        for (std::size_t n = 0; n < loss.size(); ++n) {
            if (!(temperature[n] > 0 && loss[n] > 0))
                throw InputError("{}: the temperature and Lambda must be above zero, and not logarithms",
                                 table.place(n));
            if (n > 0)
                rows_.push_back({temperature[n - 1], loss[n - 1],
                                 std::log(loss[n] / loss[n - 1]) / std::log(temperature[n] / temperature[n - 1])});
        }
    }

    void apply(const Mesh& mesh, const GasView& gas, double /*time*/, double dt, Ledger& ledger) const override {
        if (on_device_.size() != rows_.size()) on_device_.upload(rows_);
        const Row* rows = on_device_.data();
        const int count = on_device_.count();
        const double kelvin = kelvin_;
        const double span_per_density = dt * kelvin_ * gas.gas.gamma_less_one * per_mass_ * per_mass_;
        ledger.energy_added += sum_cells<1>("source.cooling", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
            const Primitive w = gas.primitive(cell.index);
            const double before = kelvin * w.pressure() / w.density();
            const double after = cooled(rows, count, before, span_per_density * w.density());
            return Vec<double, 1>{gas.add_pressure(cell.index, w, w.pressure() * (after - before) / before) *
                                  cell.volume()};
        })[0];
    }

private:
    double kelvin_;
    double per_mass_;
    std::vector<Row> rows_;
    mutable exec::Array<Row> on_device_;
};

const Sources::Entry<Cooling> cooling{
    "cooling",
    {{.path = "source.table",
      .type = config::Type::file,
      .help =
          "cooling: two columns under a header, T and Lambda. A unit volume loses n^2 Lambda, in the case's units."},
     {.path = "source.table_temperature",
      .help = "cooling: the table's T where pressure/density is 1; in cgs, the mean mass of a particle over k.",
      .fallback = "1",
      .range = config::positive},
     {.path = "source.particles_per_mass",
      .help = "cooling: n over the density.",
      .fallback = "1",
      .unit = "1/mass",
      .range = config::positive}}};

}  // namespace
}  // namespace flumen::amr
