#include "solvers/amr/particles/seeding.hpp"

#include <algorithm>

#include "config/table.hpp"
#include "config/text.hpp"
#include "solvers/amr/mesh/keys.hpp"
#include "solvers/amr/mesh/partition.hpp"
#include "solvers/amr/particles/foreach_particle.hpp"

namespace flumen::amr {
namespace {

/// Returns whether any value is unsound, and whether any particle lies beyond a wall.
std::pair<bool, bool> set_lattice(const Family& family, const Geometry& geometry, const Int3& lattice,
                                  std::int64_t first, exec::FormulaView formulas, const comm::Communicator& ranks) {
    const int luminosity = family.values.index_of("luminosity");
    const auto place = [=] FLUMEN_DEVICE(const Particle& particle) {
        std::int64_t number = first + particle.index;
        Real3 x{};
        for (int axis = 0; axis < geometry.dimensions; number /= lattice[axis++])
            x[axis] = geometry.lower[axis] + (geometry.upper(axis) - geometry.lower[axis]) *
                                                 (static_cast<double>(number % lattice[axis]) + 0.5) / lattice[axis];
        const bool exists = formulas(column::id, x.items) > 0;
        bool is_sound = true;
        bool is_outside = false;
        for (int n = 0; n < particle.values.count; ++n) {
            const double value = exists ? formulas(n, x.items) : 0;
            is_sound =
                is_sound && std::fabs(value) < exec::infinity && (value >= 0 || (n != column::mass && n != luminosity));
            particle[n] = n < column::velocity ? (n < geometry.dimensions ? x[n] + value : 0) : value;
            if (n < geometry.dimensions && !geometry.periodic[n])
                is_outside = is_outside || particle[n] < geometry.lower[n] ||
                             particle[n] > geometry.upper(n) + 1e-9 * geometry.base_spacing[n];
        }
        particle[column::id] = exists ? static_cast<double>(first + particle.index) : -1;
        return Vec<double, 2>{is_sound ? 0.0 : 1.0, is_outside ? 1.0 : 0.0};
    };
    const auto flaws = largest_of_particles<2>("particles.seed", family, ranks, place);
    return {flaws[0] > 0, flaws[1] > 0};
}

}  // namespace

void set_rows(Family& family, const std::vector<double>& rows) {
    const auto width = static_cast<std::size_t>(family.values.count());
    std::vector<double> values(rows.size() / width);
    family.resize(values.size());
    for (std::size_t column = 0; column < width && !values.empty(); ++column) {
        for (std::size_t n = 0; n < values.size(); ++n) values[n] = rows[n * width + column];
        exec::upload(&family.values.view()(static_cast<int>(column), 0), values.data(), sizeof(double) * values.size());
    }
}

std::vector<config::Key> Seeding::keys() {
    using config::Shape;
    using config::Type;
    const auto formula = [](const char* path, const char* help, const char* fallback, const char* unit, Shape shape) {
        return config::Key{.path = path,
                           .type = Type::field,
                           .help = help,
                           .fallback = fallback,
                           .unit = unit,
                           .shape = shape,
                           .variables = {"x", "y", "z"},
                           .fixed = true};
    };
    return {{.path = "particles.table",
             .type = Type::file,
             .help = "A row for each particle: x, y, in 3D z, the mass unless it is a tracer, each attribute, and if "
                     "not zero velocity_x, velocity_y and velocity_z.",
             .fixed = true},
            {.path = "particles.lattice",
             .type = Type::integer,
             .help = "Or so many along each axis of the domain, evenly spaced.",
             .shape = Shape::list,
             .range = {1, 1 << 30},
             .fixed = true},
            formula("particles.where", "lattice: only its points where this is above zero get a particle.", "1", "",
                    Shape::single),
            formula("particles.displacement", "lattice: from its point, along each axis.", "[0, 0, 0]", "length",
                    Shape::list),
            formula("particles.velocity", "lattice: along each axis.", "[0, 0, 0]", "length/time", Shape::list),
            formula("particles.mass",
                    "lattice: of each. Default with cosmology, for the first massive family alone: an equal share of "
                    "the dark matter.",
                    "", "mass", Shape::single),
            formula("particles.values", "lattice: of each attribute.", "", "", Shape::list)};
}

Seeding::Seeding(const config::Section& entry, const Family& family, const Geometry& geometry, const GasModel& model)
    : geometry_(geometry), place_(entry.place("lattice")) {
    entry.has("table") ? read_table(entry, family) : read_lattice(entry, family, model);
}

void Seeding::read_table(const config::Section& entry, const Family& family) {
    const auto [name, content] = entry.file("table");
    const config::Table table(content, name, config::Table::Rows::list);
    const auto width = static_cast<std::size_t>(family.values.count());
    std::vector<std::string> known;
    for (int n = 0; n < family.values.count(); ++n) {
        const std::string& heading = family.values.fields()[n].name;
        const bool is_velocity = n >= column::velocity && n < column::mass;
        if (n == column::id || (n == 2 && geometry_.dimensions == 2) || (family.is_tracer && n > 2 && n < column::id))
            continue;
        known.push_back(config::lower_case(heading));
        if (is_velocity && !table.has(heading)) continue;
        const auto values = table.column(heading);
        rows_.resize(values.size() * width);
        for (std::size_t row = 0; row < values.size(); ++row) {
            const double value = rows_[row * width + n] = values[row];
            rows_[row * width + column::id] = static_cast<double>(row);
            if (n < column::velocity &&
                (value < geometry_.lower[n] || value > geometry_.upper(n) + 1e-9 * geometry_.base_spacing[n]))
                throw InputError("{}: {} = {} lies outside the domain", table.place(row), heading, value);
            if (n < column::velocity) rows_[row * width + n] = std::min(value, geometry_.upper(n));
            if (value < 0 && (n == column::mass || heading == "luminosity"))
                throw InputError("{}: the {} must not be negative", table.place(row), heading);
        }
    }
    for (const auto& heading : table.names())
        if (std::ranges::count(known, config::lower_case(heading)) == 0)
            entry.refuse("table", fmt::format("has a column \"{}\" that is not among particles.attributes{}", heading,
                                              config::suggestion_or_list(heading, known)));
    count_ = static_cast<std::int64_t>(rows_.size() / width);
}

void Seeding::read_lattice(const config::Section& entry, const Family& family, const GasModel& model) {
    if (!entry.has("lattice")) entry.refuse("lattice", "is missing: give it, or particles.table");
    const Real3 along = read_point(entry, "lattice", geometry_.dimensions);
    if (along[0] * along[1] * std::max(along[2], 1.0) > 1e15) entry.refuse("lattice", "gives more than 1e15 particles");
    double volume = 1;
    for (int axis = 0; axis < geometry_.dimensions; ++axis) {
        count_ *= lattice_[axis] = static_cast<int>(along[axis]);
        volume *= (geometry_.upper(axis) - geometry_.lower[axis]) / along[axis];
    }
    const config::Formula zero(0);
    for (const auto& part : model.read_vector(entry, "displacement", zero)) formulas_.add(part);
    for (const auto& part : family.is_tracer ? std::vector(3, zero) : model.read_vector(entry, "velocity", zero))
        formulas_.add(part);
    if (model.cosmology && !family.is_tracer && model.particle_density < 0 && !entry.has("mass"))
        formulas_.add(config::Formula(volume * (1 - model.cosmology->baryons / model.cosmology->matter)));
    else
        formulas_.add(family.is_tracer ? zero : entry.field("mass"));
    formulas_.add(entry.field("where"));
    if (family.values.count() > column::count)
        for (const auto& value : entry.fields("values")) formulas_.add(value);
    if (formulas_.count() != family.values.count())
        entry.refuse("values", "needs one entry for each of particles.attributes");
}

void Seeding::seed(Family& family, const comm::Communicator& ranks) const {
    if (!rows_.empty()) return set_rows(family, ranks.is_root() ? rows_ : std::vector<double>());
    const auto [first, count] = share_of(count_, ranks.rank(), ranks.size());
    family.resize(static_cast<std::size_t>(count));
    const auto [is_unsound, is_outside] = set_lattice(family, geometry_, lattice_, first, formulas_.view(), ranks);
    if (is_unsound)
        throw InputError("{}: a formula of these particles is not finite, or gives a negative mass or luminosity",
                         place_);
    if (is_outside)
        throw InputError("{}: particles.displacement puts one of these particles outside the domain", place_);
}

}  // namespace flumen::amr
