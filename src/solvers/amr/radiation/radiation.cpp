#include "solvers/amr/radiation/radiation.hpp"

#include "exec/timers.hpp"
#include "solvers/amr/hydro/measures.hpp"
#include "solvers/amr/mesh/foreach_cell.hpp"
#include "solvers/amr/mesh/keys.hpp"
#include "solvers/amr/mesh/locate.hpp"
#include "solvers/amr/radiation/closure.hpp"

namespace flumen::amr {
namespace {

constexpr std::array budget_names{"photons_emitted", "photons_absorbed", "photons_escaped"};
enum Sum : std::uint8_t { absorbed, escaped, heat, sum_count };

/// The comoving cm³ in the unit of volume.
double volume_unit(const Scales& scales) { return std::pow(scales.length / scales.scale_factor, 3); }

struct Reactions {
    Hydrogen hydrogen;
    GasView gas;
    exec::FieldView in;
    exec::FieldView out;
    const double* emission;
    double seconds;
    double per_emission;    // what it adds to the light
    double dilution;        // 1/a³
    double atoms_per_mass;  // of hydrogen, in a cm³ of unit density
    double kelvin;          // at pressure/density = 1, for one particle an atom of hydrogen
    comm::ExactSumView sums;

    /// In the cells from `i` on. Adds up the light that they absorb, and the energy that they gain.
    FLUMEN_KERNEL void react(int i, Cells::Doubles& taken, Cells::Doubles& gained) const {
        const auto zero = Cells::spread(0);
        auto pressure = zero;
        Vec<Primitive, exec::most_lanes> w;
        for (int lane = 0; lane < exec::most_lanes; ++lane) {
            w[lane] = gas.primitive(i + lane);
            Cells::set(pressure, lane, w[lane].pressure());
        }
        const auto density = Cells::load(&gas.fields(field::density, i));
        double* ions = &gas.fields(gas.fields.count - 1, i);
        const Vec<Cells::Doubles, 4> light{
            larger(Cells::load(&in(0, i)), zero) + per_emission * Cells::load(emission + i), Cells::load(&in(1, i)),
            Cells::load(&in(2, i)), Cells::load(&in(3, i))};
        const auto ionised = larger(zero, smaller(Cells::load(ions) / density, zero + 1));
        const auto per_kelvin = density / kelvin;
        const Parcel before{atoms_per_mass * density, dilution * light[0], ionised,
                            pressure / (per_kelvin * (1 + hydrogen.helium + ionised))};
        const Parcel after = hydrogen.advance(before, seconds);
        const auto passing = after.photons > faintest_light ? after.photons / before.photons : zero;
        FLUMEN_UNROLL
        for (int n = 0; n < 4; ++n) Cells::store(&out(n, i), passing * light[n]);
        taken += (1 - passing) * light[0];
        Cells::store(ions, density * after.ionised);
        const auto gain = per_kelvin * (1 + hydrogen.helium + after.ionised) * after.temperature - pressure;
        for (int lane = 0; lane < exec::most_lanes; ++lane) gas.add_pressure(i + lane, w[lane], Cells::get(gain, lane));
        gained += gain * gas.gas.energy_per_pressure;
    }
};

void react(const Mesh& mesh, const Reactions& job) {
    foreach_chunk("radiation.chemistry", mesh, [=] FLUMEN_DEVICE(const Chunk& chunk) {
        Cells::Doubles taken{};
        Cells::Doubles gained{};
        chunk.team.for_each(chunk.count / exec::most_lanes,
                            [&](int n) { job.react(chunk.first_index + n * exec::most_lanes, taken, gained); });
        const double volume = chunk.mesh.geometry.cell_volume(chunk.key.level);
        chunk.team.merge_sum(Cells::sum(taken),
                             [&](double part) { job.sums.add(absorbed, part * volume, chunk.team.tile); });
        chunk.team.merge_sum(Cells::sum(gained),
                             [&](double part) { job.sums.add(heat, part * volume, chunk.team.tile); });
    });
}

/// In turn, so that two in one cell add up in a fixed order.
void add_points(const Mesh& mesh, const exec::Array<PointSource>& sources, double* emission) {
    const TreeView tree = mesh.tree().view();
    const MeshView view = mesh.view();
    const PointSource* points = sources.data();
    const int count = sources.count();
    exec::for_each("radiation.points", smaller(count, 1), [=] FLUMEN_DEVICE(int /*only*/) {
        for (int n = 0; n < count; ++n) {
            const Int3 finest = finest_cell_at(tree.geometry, points[n].position);
            const int leaf = leaf_around(tree, finest);
            if (leaf < 0) continue;
            const int level = tree.leaves[leaf].key.level;
            emission[view.cell(leaf, cell_around(tree.geometry, finest, level))] +=
                points[n].rate / tree.geometry.cell_volume(level);
        }
    });
}

/// Returns the cells in which the formula is negative or not finite.
double add_glow(const Mesh& mesh, const GasView& gas, exec::FormulaView per_atom, double atoms_per_mass, double time,
                double* emission) {
    return sum_cells<1>("radiation.glow", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        const double rate =
            per_atom(0, local_variables(cell.mesh.geometry, cell.key, cell.at(), time, gas, cell.index).items);
        emission[cell.index] += rate * atoms_per_mass * gas.fields(field::density, cell.index);
        return Vec<double, 1>{rate >= 0 && rate < exec::infinity ? 0.0 : 1.0};
    })[0];
}

FoundCell find_bad_fraction(const Mesh& mesh, const GasView& gas) {
    return find_cell("radiation.check", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return !(std::fabs(gas.fields(gas.fields.count - 1, cell.index) / gas.fields(field::density, cell.index) -
                           0.5) <= 0.5 + 1e-6);
    });
}

/// The ionised share of the volume.
double ionised_volume(const Mesh& mesh, const GasView& gas) {
    const auto sums = sum_cells<2>("series.ionised", mesh, [=] FLUMEN_DEVICE(const Cell& cell) {
        return Vec<double, 2>{
            gas.fields(gas.fields.count - 1, cell.index) / gas.fields(field::density, cell.index) * cell.volume(),
            cell.volume()};
    });
    return sums[0] / sums[1];
}

}  // namespace

std::vector<config::Key> Radiation::keys() {
    using config::Type;
    return {{.path = "radiation.light_speed",
             .help = "The reduced speed of light, over the true one. With it the gas has ionising light and hydrogen "
                     "chemistry.",
             .range = {.least = 0, .most = 1, .open_below = true},
             .fixed = true},
            {.path = "radiation.cross_section",
             .help = "For ionising an atom.",
             .fallback = "6.3e-18",
             .unit = "cm^2",
             .range = {.least = 0}},
            {.path = "radiation.photon_energy",
             .help = "What is above 13.6 heats the gas.",
             .fallback = "20",
             .unit = "eV",
             .range = {.least = atomic::hydrogen_potential}},
            {.path = "radiation.flux",
             .type = Type::choice,
             .help = "Lax-Friedrichs keeps a source round; hll casts sharper shadows.",
             .fallback = "\"lax_friedrichs\"",
             .choices = {"lax_friedrichs", "hll"}},
            {.path = "radiation.most_substeps",
             .type = Type::integer,
             .help = "In one step of the gas, which is shortened to keep to it.",
             .fallback = "100",
             .range = {1, 1e6}},
            {.path = "radiation.emission",
             .type = Type::field,
             .help = "Photons that the gas emits, for each of its hydrogen atoms.",
             .unit = "1/s",
             .variables = local_variable_names()},
            {.path = "radiation.recombination",
             .help = "A constant coefficient. Default: case B, by the temperature.",
             .unit = "cm^3/s",
             .range = {.least = 0}},
            {.path = "radiation.collisions", .type = Type::flag, .help = "Electrons ionise too.", .fallback = "true"},
            {.path = "radiation.isothermal",
             .type = Type::flag,
             .help = "Chemistry keeps the temperature as it is.",
             .fallback = "false"},
            {.path = "initial.ionised",
             .type = Type::field,
             .help = "With radiation: the ionised fraction of hydrogen.",
             .fallback = "2e-4",
             .variables = initial_variable_names(),
             .fixed = true},
            config::label_of("light"),
            {.path = "light.at",
             .help = "The position of a point source of ionising light.",
             .unit = "length",
             .shape = config::Shape::list,
             .required = true},
            {.path = "light.rate",
             .help = "The photons that it sends into the domain.",
             .unit = "1/s",
             .range = {.least = 0},
             .required = true}};
}

Radiation::Radiation(config::Case& settings, const Geometry& geometry, const Folds& folds, GasModel& model,
                     OwnFields& own)
    : model_(model), own_(own), halos_(folds) {
    const auto table = settings.table("radiation");
    light_speed_ = table.number("light_speed") * cgs::light_speed;
    most_substeps_ = table.number("most_substeps");
    casts_shadows_ = table.text("flux") == "hll";
    const bool is_isothermal = table.flag("isothermal");
    hydrogen_ = {
        .absorption = light_speed_ * table.number("cross_section"),
        .heat = is_isothermal ? 0 : (table.number("photon_energy") - atomic::hydrogen_potential) * cgs::electron_volt,
        .recombination = table.number_or("recombination", -1),
        .collides = table.flag("collisions"),
        .is_isothermal = is_isothermal,
        .helium = model.atoms_per_mass() / model.hydrogen_fraction - 1,
        .capacity = cgs::boltzmann * model.gas.energy_per_pressure};
    if (table.has("emission")) per_atom_.add(table.field("emission"));
    ionised_place_ = settings.table("initial").place("ionised");
    per_atom_place_ = table.place("emission");
    for (const auto& entry : settings.entries("light")) {
        points_.push_back({read_point_inside(entry, "at", geometry), entry.number("rate")});
    }
    const char* unit = model.cosmology ? "1/(a cm)^3" : "1/cm^3";
    first_field_ = own.add(table, "light_speed", {{"photons", unit}}, model);
    for (int axis = 0; axis < 3; ++axis)
        own.add(table, "light_speed", {{fmt::format("photon_flux_{}", "xyz"[axis]), unit}, axis}, model);
}

void Radiation::check(const Mesh& mesh, const GasView& gas) const {
    const FoundCell found = find_bad_fraction(mesh, gas);
    mesh.ranks().together([&] {
        if (found.index >= 0)
            throw InputError("{} must lie between 0 and 1, and does not at {}", ionised_place_,
                             format_point(found.position, model_.dimensions));
    });
}

double Radiation::substep(const Mesh& mesh, const Scales& scales) const {
    const Real3 inverse = mesh.geometry().inverse_spacing(mesh.finest_level());
    return 0.9 * scales.length / (scales.time * light_speed_ * (inverse[0] + inverse[1] + inverse[2]));
}

double Radiation::find_emission(const Mesh& mesh, const GasView& gas, Particles& particles, const Scales& scales,
                                double time) {
    mesh.fit(emission_);
    double* emission = emission_.view().data;
    if (!particles.deposit(mesh, "luminosity", emission)) emission_.set_to_zero();
    if (points_on_device_.size() != points_.size()) points_on_device_.upload(points_);
    add_points(mesh, points_on_device_, emission);
    const double atoms = model_.hydrogen_fraction * scales.density * std::pow(scales.length, 3) / cgs::hydrogen_mass;
    if (per_atom_.count() > 0 && add_glow(mesh, gas, per_atom_.view(), atoms, time, emission) > 0)
        throw InputError("{} is negative or not finite at t = {:.6g}", per_atom_place_, time);
    return total(mesh, emission);
}

void Radiation::advance(Mesh& mesh, const GasView& gas, Particles& particles, const Scales& scales, double time,
                        double dt, Ledger& ledger) {
    const exec::Phase phase("radiation");
    budget_[0] += find_emission(mesh, gas, particles, scales, time) * dt * scales.time;
    mesh.fit(moved_);
    const int count = static_cast<int>(std::ceil(dt / substep(mesh, scales) * (1 - 1e-12)));
    const double seconds = dt * scales.time / count;
    const comm::ExactSumView sums = sums_.start(sum_count);
    const exec::FieldView light = own_.rows(first_field_, 4);
    hydrogen_.background = model_.cosmology ? cgs::background_temperature / scales.scale_factor : 0;
    for (int n = 0; n < count; ++n) {
        mesh.fill_halos(light, {.rules = halos_});
        move_light(mesh, {light, moved_.view(), light_speed_ * seconds / scales.length, casts_shadows_, sums, escaped},
                   registers_);
        react(mesh,
              {hydrogen_, gas, moved_.view(), light, emission_.view().data, seconds, seconds / volume_unit(scales),
               std::pow(scales.scale_factor, -3), model_.hydrogen_fraction * scales.density / cgs::hydrogen_mass,
               scales.kelvin() / model_.hydrogen_fraction, sums});
    }
    const auto totals = sums_.finish(mesh.ranks());
    budget_[1] += totals[absorbed] * volume_unit(scales);
    budget_[2] += totals[escaped] * volume_unit(scales);
    ledger.energy_added += totals[heat];
    steps_ += 1;
    substeps_ += count;
}

std::vector<std::string> Radiation::integral_names() {
    return {"ionised_volume", "photons", budget_names[0], budget_names[1], budget_names[2]};
}

double Radiation::photons(const Mesh& mesh, const Scales& scales) const {
    return total(mesh, own_.rows(first_field_, 1).data) * volume_unit(scales);
}

std::vector<double> Radiation::integrals(const Mesh& mesh, const GasView& gas, const Scales& scales) const {
    return {ionised_volume(mesh, gas), photons(mesh, scales), budget_[0], budget_[1], budget_[2]};
}

void Radiation::save(io::CheckpointWriter& checkpoint) const {
    for (std::size_t n = 0; n < budget_.size(); ++n) checkpoint.manifest().numbers[budget_names[n]] = budget_[n];
}

void Radiation::resume(const io::CheckpointReader& checkpoint) {
    for (std::size_t n = 0; n < budget_.size(); ++n) budget_[n] = checkpoint.number(budget_names[n]);
}

}  // namespace flumen::amr
