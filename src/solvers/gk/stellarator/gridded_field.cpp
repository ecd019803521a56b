// A field from a table, as tricubic splines, so that the curvature and the gradient of B are smooth.
#include <memory>
#include <numbers>

#include "config/error.hpp"
#include "config/table.hpp"
#include "solvers/gk/mesh/stencils.hpp"
#include "solvers/gk/stellarator/fields.hpp"

namespace flumen::gk {
namespace {

constexpr double slack = 0.01;  // of a cell, for numbers that were rounded

struct EvenAxis {
    double first;
    double step;
    int count;

    static EvenAxis of(std::vector<double> values, const std::string& file, const char* name) {
        std::ranges::sort(values);
        const double span = values.back() - values.front();
        const auto twice = std::ranges::unique(values, [&](double a, double b) { return b - a <= 1e-5 * span; });
        const int count = static_cast<int>(twice.begin() - values.begin());
        if (count < 6) throw InputError("{}: {} has {} values, and needs 6 or more", file, name, count);
        return {values.front(), span / (count - 1), count};
    }
    double position(double value) const { return (value - first) / step; }
};

class Splines {
public:
    Splines(const config::InputFile& file, int periods) {
        const config::Table table(file.content, file.name, config::Table::Rows::list);
        constexpr std::array names{"R", "Z", "phi"};
        std::array<std::vector<double>, 3> places;
        std::array<std::vector<double>, 3> parts;
        for (int n = 0; n < 3; ++n) {
            places[n] = table.column(names[n]);
            parts[n] = table.column(std::string("B_") + names[n]);
            axes[n] = EvenAxis::of(places[n], file.name, names[n]);
        }
        std::vector<Int3> sites(places[0].size());
        for (std::size_t row = 0; row < sites.size(); ++row)
            for (int n = 0; n < 3; ++n) {
                const double position = axes[n].position(places[n][row]);
                sites[row][n] = static_cast<int>(std::lround(position));
                if (std::abs(position - sites[row][n]) > slack)
                    throw InputError("{}: {} = {} is not on an even grid of {} values", table.place(row), names[n],
                                     places[n][row], axes[n].count);
            }
        if (1.0 * axes[0].count * axes[1].count * axes[2].count != static_cast<double>(sites.size()))
            throw InputError("{}: has {} rows, but its grid has {} x {} x {} points", file.name, sites.size(),
                             axes[0].count, axes[1].count, axes[2].count);
        values_.assign(sites.size(), {NAN, NAN, NAN});
        for (std::size_t row = 0; row < sites.size(); ++row) {
            Real3& value = values_[index(sites[row])];
            if (!std::isnan(value[0])) throw InputError("{}: this point stands twice", table.place(row));
            value = {parts[0][row], parts[1][row], parts[2][row]};
        }

        const double period = 2 * std::numbers::pi / periods;
        if (std::abs(period / axes[2].step - (axes[2].count - 1)) < slack)
            --axes[2].count;  // the end repeats the start
        if (std::abs(period / axes[2].step - axes[2].count) > slack)
            throw InputError("{}: its {} values of phi, {:.5g} apart, do not cover one period of {:.5g} radians",
                             file.name, axes[2].count, axes[2].step, period);
        axes[2].step = period / axes[2].count;
        values_.resize(index({0, 0, axes[2].count}));
        for (int n = 0; n < 3; ++n) fit_along(n);
    }

    /// NaN in the outermost cells.
    Real3 operator()(const Real3& at) const {
        Int3 cell{};
        Vec<Real4, 3> weights{};
        for (int n = 0; n < 3; ++n) {
            const double position = axes[n].position(at[n]);
            if (n < 2 && !(position >= 1 && position < axes[n].count - 2)) return {NAN, NAN, NAN};
            cell[n] = static_cast<int>(std::floor(position));
            for (int k = 0; k < 4; ++k) weights[n][k] = cubic_spline(k, position - cell[n]);
        }
        Real3 sum{};
        for (int k = 0; k < 4; ++k) {
            const int plane = ((cell[2] + k - 1) % axes[2].count + axes[2].count) % axes[2].count;
            for (int n = 0; n < 3; ++n)
                sum[n] += weights[2][k] * interpolate(weights[0], weights[1], [&](int row, int column) {
                              return values_[index({cell[0] + column - 1, cell[1] + row - 1, plane})][n];
                          });
        }
        return sum;
    }

    std::array<EvenAxis, 3> axes{};

private:
    std::size_t index(const Int3& site) const {
        return (static_cast<std::size_t>(site[2]) * axes[1].count + site[1]) * axes[0].count + site[0];
    }

    /// Solves (c[-1] + 4 c[0] + c[1]) / 6 = value by relaxation, which gains a factor of 3 a sweep. Ends are natural.
    void fit_along(int axis) {
        const std::vector<Real3> wanted = values_;
        const int count = axes[axis].count;
        Int3 unit{};
        unit[axis] = 1;
        const auto stride = static_cast<std::ptrdiff_t>(index(unit));
        for (int sweep = 0; sweep < 32; ++sweep)
            for (std::ptrdiff_t n = 0; n < std::ssize(values_); ++n) {
                const int place = static_cast<int>(n / stride % count);
                if (axis < 2 && (place == 0 || place == count - 1)) continue;
                const Real3& before = values_[n + stride * (place == 0 ? count - 1 : -1)];
                const Real3& after = values_[n + stride * (place == count - 1 ? 1 - count : 1)];
                for (int k = 0; k < 3; ++k) values_[n][k] = (6 * wanted[n][k] - before[k] - after[k]) / 4;
            }
    }

    std::vector<Real3> values_;
};

}  // namespace

ToroidalField read_gridded_field(config::Case& settings) {
    const auto keys = settings.table("geometry");
    const int periods = static_cast<int>(keys.integer("periods"));
    const double metres = settings.table("units").number("length");
    const double tesla = settings.table("units").number("field");
    const auto splines = std::make_shared<const Splines>(keys.file("file"), periods);
    const auto middle = [&](const EvenAxis& axis) { return (axis.first + axis.step * (axis.count - 1) / 2) / metres; };
    return {[=](Point at, double phi) {
                Real3 field = (*splines)({metres * at.r, metres * at.z, phi});
                for (double& part : field.items) part /= tesla;
                return field;
            },
            periods,
            {middle(splines->axes[0]), middle(splines->axes[1])}};
}

}  // namespace flumen::gk
