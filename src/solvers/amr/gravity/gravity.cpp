#include "solvers/amr/gravity/gravity.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "solvers/amr/gravity/fall.hpp"
#include "solvers/amr/mesh/keys.hpp"

namespace flumen::amr {
namespace {

constexpr int most_entries = 1 << 16;
/// The variables of a background are x, y, z and this.
constexpr int radius_variable = 3;

/// Values at equal steps of the height. Until the tables are made, `excess` holds the temperature itself.
struct Profile {
    double start;
    double step;
    int first;  // the nodes that lie in the domain
    int last;
    std::vector<Stratum> nodes;

    double height(double node) const { return start + node * step; }
    int count() const { return static_cast<int>(nodes.size()); }
};

Stratum mix(double a, const Stratum& x, double b, const Stratum& y) {
    return {a * x.density + b * y.density, a * x.pressure + b * y.pressure, a * x.potential + b * y.potential,
            a * x.excess + b * y.excess};
}

/// The least and the greatest height in the domain.
std::array<double, 2> range_of_heights(const Strata& strata, const Geometry& geometry) {
    std::array<double, 2> range{};
    for (int axis = 0; axis < geometry.dimensions; ++axis) {
        const double along = strata.vector[axis];
        if (strata.is_radial) {
            range[0] = std::hypot(range[0], along - std::clamp(along, geometry.lower[axis], geometry.upper(axis)));
            range[1] = std::hypot(range[1], std::max(along - geometry.lower[axis], geometry.upper(axis) - along));
        } else {
            range[0] += std::min(along * geometry.lower[axis], along * geometry.upper(axis));
            range[1] += std::max(along * geometry.lower[axis], along * geometry.upper(axis));
        }
    }
    return range;
}

/// With `axis` at zero or above, each entry is a layer of cells.
Profile lay_out(Strata& strata, const Geometry& geometry, int axis) {
    const auto [least, most] = range_of_heights(strata, geometry);
    const double size = axis >= 0 ? geometry.base_spacing[axis] : geometry.cell_size(0);
    const double margin = halo_width * size * (axis >= 0 ? 1 : 2);
    strata.start = strata.is_radial ? 0 : least - margin;
    const double span = most + margin - strata.start;
    const double width = axis >= 0 ? size : std::max(size / 16, span / most_entries);
    strata.entries = static_cast<int>(std::round(span / width));
    strata.inverse_width = 1 / width;
    while (strata.entries << strata.last_level <= most_entries / 2) ++strata.last_level;
    const double step = std::ldexp(width, -strata.last_level);
    const auto node = [&](double height) { return static_cast<int>(std::round((height - strata.start) / step)); };
    return {strata.start, step, node(least), node(most),
            std::vector<Stratum>((static_cast<std::size_t>(strata.entries) << strata.last_level) + 1)};
}

void integrate_pull(const config::Section& gravity, Profile& profile) {
    const config::Formula inward = gravity.field("inward");
    for (int n = 1; n < profile.count(); ++n) {
        const double radius = profile.height(n - 0.5);
        const double pull = inward(&radius);
        if (!std::isfinite(pull) && n > profile.first && n <= profile.last)
            gravity.refuse("inward", fmt::format("is not finite at r = {:.6g}", radius));
        profile.nodes[n].potential = profile.nodes[n - 1].potential + (std::isfinite(pull) ? pull * profile.step : 0);
    }
}

class Background {
public:
    Background(const config::Section& table, const Strata& strata, int variable, Profile& profile)
        : table_(table), strata_(strata), variable_(variable), profile_(profile) {}

    void take_as_given() {
        const auto density = read("density");
        const auto pressure = read("pressure");
        for (int n = 0; n < profile_.count(); ++n) set(n, density[n], pressure[n]);
        constexpr int windows = 256;
        const int stride = std::max(1, (profile_.last - profile_.first) / windows);
        for (int n = profile_.first; n + stride <= profile_.last; n += stride) {
            double weight = 0;
            for (int m = n; m < n + stride; ++m) weight += 0.5 * (density[m] + density[m + 1]) * rise(m);
            const double drop = pressure[n] - pressure[n + stride];
            if (std::fabs(drop - weight) > 0.01 * std::fabs(weight) + 1e-6 * pressure[n])
                table_.refuse(
                    "pressure",
                    fmt::format("is not in hydrostatic balance: at {} its slope is {:.6g}, and gravity needs "
                                "{:.6g}. To have it integrated, give background.temperature, not the density",
                                place(n), -drop / (stride * profile_.step), -weight / (stride * profile_.step)));
        }
    }

    /// d ln p = -dφ/T, both ways from the first node in the domain.
    void integrate() {
        const auto temperature = read("temperature");
        if (table_.field("pressure").variables_used() > 0)
            table_.refuse("pressure", "must be a number when background.temperature is given");
        const auto ratio = [&](int n) { return std::exp(-2 * rise(n) / (temperature[n] + temperature[n + 1])); };
        std::vector<double> pressure = read("pressure");
        for (int n = profile_.first; n + 1 < profile_.count(); ++n) pressure[n + 1] = pressure[n] * ratio(n);
        for (int n = profile_.first - 1; n >= 0; --n) pressure[n] = pressure[n + 1] / ratio(n);
        for (int n = 0; n < profile_.count(); ++n) {
            if (!std::isnormal(pressure[n]))
                table_.refuse("temperature", fmt::format("takes the pressure beyond double precision at {}", place(n)));
            set(n, pressure[n] / temperature[n], pressure[n]);
        }
    }

private:
    std::string place(int node) const { return fmt::format("{} = {:.6g}", "xyzr"[variable_], profile_.height(node)); }

    /// Of the potential, from one node to the next.
    double rise(int node) const {
        const auto well = [&](int n) {
            return strata_.point_mass / std::sqrt(std::pow(profile_.height(n), 2) + strata_.softening_squared);
        };
        const double tabulated = profile_.nodes[node + 1].potential - profile_.nodes[node].potential;
        return strata_.point_mass != 0 ? well(node) - well(node + 1) : tabulated;
    }

    void set(int node, double density, double pressure) {
        profile_.nodes[node] = {density, pressure, profile_.nodes[node].potential, pressure / density};
    }

    /// Where the formula fails outside the domain, it is continued as a constant.
    std::vector<double> read(const char* key) const {
        const config::Formula formula = table_.field(key);
        for (const auto& step : formula.instructions())
            if (step.operation == config::Operation::variable && step.index != variable_)
                table_.refuse(key, fmt::format("may depend only on {}, along which gravity acts", "xyzr"[variable_]));
        std::vector<double> values(profile_.nodes.size());
        for (int n = 0; n < profile_.count(); ++n) {
            const double height = profile_.height(n);
            values[n] = formula(std::array{height, height, height, height}.data());
        }
        const auto is_sound = [&](int n) { return values[n] > 0 && std::isfinite(values[n]); };
        for (int n = profile_.first; n <= profile_.last; ++n)
            if (!is_sound(n))
                table_.refuse(key, fmt::format("is {:.6g} at {}; it must be finite and positive", values[n], place(n)));
        for (int n = profile_.first - 1; n >= 0; --n) values[n] = is_sound(n) ? values[n] : values[n + 1];
        for (int n = profile_.last + 1; n < profile_.count(); ++n) values[n] = is_sound(n) ? values[n] : values[n - 1];
        return values;
    }

    const config::Section& table_;
    const Strata& strata_;
    int variable_;
    Profile& profile_;
};

/// The mean over a cell at that radius, to fourth order, from points on the cell's axes.
Stratum mean_over_cell(const Profile& profile, double radius, const Geometry& geometry, int level) {
    const auto at = [&](double r) {
        const double place = std::min(r / profile.step, profile.count() - 1.0);
        const int node = std::min(static_cast<int>(place), profile.count() - 2);
        return mix(node + 1 - place, profile.nodes[node], place - node, profile.nodes[node + 1]);
    };
    double squares = 0;
    for (int axis = 0; axis < geometry.dimensions; ++axis) squares += std::pow(geometry.spacing(level, axis), 2);
    const double reach = std::sqrt(squares / 12);
    const double share = 0.5 / geometry.dimensions;
    return mix(share, mix(1, at(radius + reach), 1, at(std::fabs(radius - reach))), 1 - 2 * share,
               at(std::hypot(radius, reach)));
}

std::vector<Strata::Entry> tabulate(const Profile& profile, const Strata& strata, const Geometry& geometry) {
    std::vector<Strata::Entry> table((static_cast<std::size_t>(strata.entries) << (strata.last_level + 1)) -
                                     strata.entries);
    const auto between = [](const Stratum& a, const Stratum& b) {
        return Strata::Entry{mix(0.5, a, 0.5, b), mix(-1, a, 1, b)};
    };
    for (int level = strata.last_level; level >= 0; --level) {
        const int count = strata.entries << level;
        Strata::Entry* entry = &table[count - strata.entries];
        const auto node = [&](int n) {
            // The last level serves the finer ones too, so it must not smear what they resolve.
            const int of_cells = level == strata.last_level ? std::max(level, geometry.levels) : level;
            return mean_over_cell(profile, profile.height(n << (strata.last_level - level)), geometry, of_cells);
        };
        for (int n = 0; n < count; ++n) {
            if (strata.is_radial) {
                entry[n] = between(node(n), node(n + 1));
            } else if (level == strata.last_level) {
                entry[n] = between(profile.nodes[n], profile.nodes[n + 1]);
            } else {  // a layer is the mean of its two halves, so that regrids conserve
                const auto volume = [&](int half) {
                    const double width = std::ldexp(profile.step, strata.last_level - level - 1);
                    return geometry.is_shell ? std::pow(profile.start + (half + 0.5) * width, 2) + width * width / 12
                                             : 1;
                };
                const double share = volume(2 * n) / (volume(2 * n) + volume(2 * n + 1));
                const Stratum& lower = entry[count + 2 * n].centre;
                const Stratum& upper = entry[count + 2 * n + 1].centre;
                entry[n] = {mix(share, lower, 1 - share, upper), mix(-2, lower, 2, upper)};
            }
        }
    }
    for (auto& [centre, slope] : table) {
        centre.excess = centre.density > 0 ? centre.pressure / centre.density - centre.excess : 0;
        slope.excess = 0;
    }
    return table;
}

}  // namespace

std::vector<config::Key> Gravity::keys() {
    using config::Shape;
    const auto background = [](const char* path, const char* help, const char* unit) {
        return config::Key{.path = path,
                           .type = config::Type::field,
                           .help = help,
                           .unit = unit,
                           .variables = {"x", "y", "z", "r"},
                           .fixed = true};
    };
    return {{.path = "gravity.acceleration",
             .help = "Uniform gravity, along each axis.",
             .unit = "length/time^2",
             .shape = Shape::list,
             .fixed = true},
            {.path = "gravity.point_mass",
             .help = "Or a point mass, times the constant of gravitation.",
             .unit = "length^3/time^2",
             .range = config::positive,
             .fixed = true},
            {.path = "gravity.softening",
             .help = "The point mass has the potential -GM / sqrt(r^2 + softening^2). A shell takes none.",
             .unit = "length",
             .range = config::positive,
             .fixed = true},
            {.path = "gravity.inward",
             .type = config::Type::field,
             .help = "Or the acceleration towards the centre, by the distance from it.",
             .unit = "length/time^2",
             .variables = {"r"},
             .fixed = true},
            {.path = "gravity.centre",
             .help = "Of the last two, on a Cartesian mesh. Default: the origin.",
             .unit = "length",
             .shape = Shape::list,
             .fixed = true},
            background("background.density",
                       "Of a hydrostatic state that the scheme holds exactly, by the coordinate along gravity.",
                       "mass/length^3"),
            background("background.temperature", "Or its pressure/density; the pressure is then integrated.",
                       "length^2/time^2"),
            background("background.pressure",
                       "Its pressure; with a temperature, the value where that coordinate is least in the domain.",
                       "mass/(length time^2)")};
}

Gravity::Gravity(config::Case& settings, const Geometry& geometry) : is_shell_(geometry.is_shell) {
    const auto gravity = settings.table("gravity");
    const bool is_uniform = gravity.has("acceleration") && !is_shell_;
    // A shell always has a table, if only of zeros, which spares its kernels a variant.
    if (!is_uniform && !gravity.has("point_mass") && !gravity.has("inward") && !is_shell_) return;
    int axis = -1;
    double pull = 0;  // towards greater heights
    if (is_uniform) {
        const Real3 acceleration = read_point(gravity, "acceleration", geometry.dimensions);
        pull = std::hypot(acceleration[0], acceleration[1], acceleration[2]);
        if (pull == 0) return;
        for (int along = 0; along < geometry.dimensions; ++along) {
            if (acceleration[along] != 0 && geometry.periodic[along])
                gravity.refuse("acceleration", fmt::format("acts along {}, which is periodic", "xyz"[along]));
            if (std::ranges::count(acceleration.items, 0.0) == 2 && acceleration[along] != 0) axis = along;
        }
        if (axis >= 0) pull = acceleration[axis];
        for (int along = 0; along < 3; ++along) strata_.vector[along] = acceleration[along] / pull;
    } else if (is_shell_) {
        axis = 0;
        strata_.vector[0] = 1;
    } else {
        gravity.set_default("centre", geometry.dimensions == 3 ? "[0, 0, 0]" : "[0, 0]");
        strata_.is_radial = true;
        strata_.vector = read_point(gravity, "centre", geometry.dimensions);
    }

    Profile profile = lay_out(strata_, geometry, axis);
    if (is_uniform) {
        for (int n = 0; n < profile.count(); ++n)
            profile.nodes[n].potential = -pull * profile.step * (n - profile.first);
    } else if (gravity.has("point_mass") && is_shell_) {
        const double mass = gravity.number("point_mass");
        for (int n = 0; n < profile.count(); ++n)
            profile.nodes[n].potential = -mass / std::max(profile.height(n), geometry.lower[0] / 4);
    } else if (gravity.has("point_mass")) {
        strata_.point_mass = gravity.number("point_mass");
        strata_.softening_squared = std::pow(gravity.number("softening"), 2);
    } else if (gravity.has("inward")) {
        integrate_pull(gravity, profile);
    }

    const auto table = settings.table("background");
    has_background_ = table.has("density") || table.has("temperature") || table.has("pressure");
    if (has_background_) {
        if (is_uniform && axis < 0) gravity.refuse("acceleration", "must lie along one axis to have a [background]");
        Background background(table, strata_, is_uniform ? axis : radius_variable, profile);
        table.has("temperature") ? background.integrate() : background.take_as_given();
    }
    if (strata_.is_radial && (has_background_ || strata_.point_mass == 0) &&
        profile.step > geometry.cell_size(geometry.levels))
        settings.table("mesh").refuse("levels", fmt::format("gives cells below {:.3g}, which is the step in the radius "
                                                            "at which gravity.inward and a [background] are tabulated",
                                                            profile.step));
    table_ = tabulate(profile, strata_, geometry);
}

std::vector<double> free_fall_steps(const Strata& on_host, const Geometry& geometry) {
    std::vector<double> steps(geometry.levels + 1, HUGE_VAL);
    if (!on_host.exist()) return steps;
    const auto [least, most] = range_of_heights(on_host, geometry);
    for (int level = 0; level <= geometry.levels; ++level) {
        double size = geometry.spacing(level, 0);
        for (int axis = 1; axis < geometry.dimensions && !geometry.is_shell; ++axis)
            size = std::min(size, geometry.spacing(level, axis));
        const int used = std::min(level, on_host.last_level);
        const double per_entry = std::ldexp(on_host.inverse_width, used);
        const int count = on_host.entries << used;
        double pull = 0;
        for (int n = 0; n < count; ++n)
            if (const double height = on_host.start + (n + 0.5) / per_entry; height >= least && height <= most)
                pull =
                    std::max(pull, std::fabs(on_host.table[count - on_host.entries + n].slope.potential) * per_entry);
        const double radius = std::max({least, size / 2, std::sqrt(on_host.softening_squared / 2)});
        pull += on_host.point_mass * radius / std::pow(radius * radius + on_host.softening_squared, 1.5);
        steps[level] =
            std::min(steps[std::max(0, level - 1)], std::ldexp(0.5 * std::sqrt(size / pull), geometry.tier(level)));
    }
    return steps;
}

Strata Gravity::host_view() const {
    Strata strata = strata_;
    if (exists()) strata.table = table_.data();
    return strata;
}

Strata Gravity::view() const {
    if (on_device_.size() != table_.size()) on_device_.upload(table_);
    Strata strata = strata_;
    strata.table = on_device_.data();
    return strata;
}

}  // namespace flumen::amr
