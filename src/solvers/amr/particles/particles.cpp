#include "solvers/amr/particles/particles.hpp"

#include <algorithm>

#include "config/text.hpp"
#include "exec/timers.hpp"
#include "solvers/amr/elliptic/skins.hpp"
#include "solvers/amr/particles/measures.hpp"

namespace flumen::amr {
namespace {

std::string stored_count(const Family& family) { return "particles." + family.name; }
std::string stored_column(const Family& family, int column) {
    return fmt::format("particles/{}/{}", family.name, family.values.fields()[column].name);
}

std::vector<double> download_column(const Family& family, int column) {
    std::vector<double> values(static_cast<std::size_t>(family.count));
    if (!values.empty())
        exec::download(values.data(), &family.values.view()(column, 0), sizeof(double) * values.size());
    return values;
}

void load(Family& family, const io::CheckpointReader& stored, const comm::Communicator& ranks) {
    const auto total = static_cast<std::int64_t>(stored.number(stored_count(family)));
    const auto [first, count] = share_of(total, ranks.rank(), ranks.size());
    std::vector<double> values(static_cast<std::size_t>(count));
    family.resize(values.size());
    for (int column = 0; column < family.values.count() && total > 0; ++column) {
        if (!stored.has(stored_column(family, column)))
            throw InputError("{}: its particles \"{}\" have no attribute \"{}\"", stored.path().string(), family.name,
                             family.values.fields()[column].name);
        if (count == 0) continue;
        stored.read(stored_column(family, column),
                    io::Box::rows(static_cast<std::size_t>(total), static_cast<std::size_t>(first), values.size(), 1),
                    values.data());
        exec::upload(&family.values.view()(column, 0), values.data(), sizeof(double) * values.size());
    }
}

}  // namespace

std::vector<config::Key> Particles::keys() {
    using config::Type;
    std::vector<config::Key> keys{
        {.path = "particles.name", .type = Type::name, .help = "Of the family.", .required = true, .fixed = true},
        {.path = "particles.kind",
         .type = Type::choice,
         .help = "Massive particles fall, and pull if there is self-gravity. Tracers move with the gas.",
         .fallback = "\"massive\"",
         .choices = {"massive", "tracer"},
         .fixed = true},
        {.path = "particles.kernel",
         .type = Type::choice,
         .help = "How they meet the mesh: cloud in cell, or nearest grid point.",
         .fallback = "\"cic\"",
         .choices = {"cic", "ngp"},
         .fixed = true},
        {.path = "particles.attributes",
         .type = Type::name,
         .help = "Names of numbers that each carries. With radiation, luminosity is its ionising photons a second.",
         .shape = config::Shape::list,
         .fixed = true},
        {.path = "time.particle_cfl",
         .help = "The share of its cell that a massive particle may cross in a step.",
         .fallback = "0.5",
         .range = {.least = 0, .most = 4, .open_below = true}}};
    std::ranges::copy(Seeding::keys(), std::back_inserter(keys));
    return keys;
}

Particles::Particles(config::Case& settings, const Geometry& geometry, const InitialState& initial, const Folds& folds,
                     GasModel& model, OwnFields& own)
    : model_(model), initial_(initial), geometry_(geometry), folds_(folds) {
    const OwnField density{{"particle_density", model.cosmology ? "mean" : "mass/length^3"}};
    if (initial.has_dark_matter()) {
        add_family({.name = "dark_matter"}, {});
        seedings_.emplace_back();
        model.particle_density = own.add(settings.table("initial"), "kind", density, model);
    }
    for (const auto& entry : settings.entries("particles")) {
        const std::string name = entry.text("name");
        if (std::ranges::count(families_, name, &Family::name) + std::ranges::count(model.scalars, name) != 0 ||
            name.starts_with("Level_") || name == "Header")
            entry.refuse("name", fmt::format("\"{}\" is taken", name));
        if (model.is_shell) entry.refuse("name", "names particles, which a spherical shell cannot carry");
        const bool is_tracer = entry.text("kind") == "tracer";
        if (is_tracer && !model.has_gas) entry.refuse("kind", "needs a gas to follow");
        add_family({.name = name, .is_tracer = is_tracer, .is_nearest = entry.text("kernel") == "ngp"},
                   entry.has("attributes") ? entry.texts("attributes") : std::vector<std::string>());
        const auto& columns = families_.back().values.fields();
        for (const auto& column : columns)
            if (std::ranges::count(columns, column.name, &exec::FieldInfo::name) > 1)
                entry.refuse("attributes", fmt::format("names \"{}\", which is taken", column.name));
        seedings_.emplace_back(std::in_place, entry, families_.back(), geometry, model);
        if (!is_tracer && model.particle_density < 0) model.particle_density = own.add(entry, "name", density, model);
    }
    if (model.particle_density >= 0) cfl_ = settings.table("time").number("particle_cfl");
    may_leave_ = std::ranges::any_of(folds.items, [](Fold fold) { return fold != Fold::wrap && fold != Fold::mirror; });
    model.particles = this;
}

void Particles::add_family(Family family, const std::vector<std::string>& attributes) {
    const bool expands = model_.cosmology.has_value();
    std::vector<exec::FieldInfo> columns;
    for (const char* axis : {"x", "y", "z"}) columns.push_back({axis, expands ? "Mpc" : "length"});
    for (const char axis : {'x', 'y', 'z'})
        columns.push_back({fmt::format("velocity_{}", axis), expands ? "H0 Mpc/a" : "length/time"});
    columns.push_back({"mass", expands ? "mean Mpc^3" : "mass"});
    columns.push_back({"id", "1"});
    for (const auto& name : attributes) columns.push_back({config::lower_case(name), ""});
    family.values = exec::FieldSet(columns);
    families_.push_back(std::move(family));
}

bool Particles::have_tracers() const { return std::ranges::any_of(families_, &Family::is_tracer); }

double Particles::bytes() const {
    double bytes = 0;
    for (std::size_t n = 0; n < families_.size(); ++n) {
        const std::int64_t count =
            seedings_[n] ? seedings_[n]->count() : geometry_.root_count() * geometry_.block_cells();
        bytes += static_cast<double>(count) * sizeof(double) * families_[n].values.count();
    }
    return bytes;
}

void Particles::start(const Mesh& mesh, const io::CheckpointReader* stored) {
    for (std::size_t n = 0; n < families_.size(); ++n) {
        Family& family = families_[n];
        if (stored != nullptr && stored->manifest().numbers.contains(stored_count(family)))
            load(family, *stored, mesh.ranks());
        else if (seedings_[n])
            seedings_[n]->seed(family, mesh.ranks());
        else
            set_rows(family, initial_.dark_matter(mesh.ranks()));
        amr::push(mesh, family, {}, folds_, 0, 0);  // which brings them into the domain
    }
    settle(mesh, true);
}

void Particles::save(io::CheckpointWriter& checkpoint, const Mesh& mesh) const {
    for (const Family& family : families_) {
        const auto total = static_cast<std::size_t>(mesh.ranks().sum(family.count));
        const auto first = static_cast<std::size_t>(mesh.ranks().sum_before(family.count));
        checkpoint.manifest().numbers[stored_count(family)] = static_cast<double>(total);
        for (int column = 0; column < family.values.count() && total > 0; ++column)
            checkpoint.write(stored_column(family, column), family.values.fields()[column].unit,
                             io::Box::rows(total, first, static_cast<std::size_t>(family.count), 1),
                             download_column(family, column).data());
    }
}

std::vector<StagedParticles> Particles::stage(const Mesh& mesh) {
    std::vector<StagedParticles> staged;
    for (Family& family : families_) {
        migration_.settle(mesh, family, true);
        const auto& starts = migration_.starts();
        staged.push_back({family.name, family.values.fields(), {}, {starts.begin(), starts.end()}});
        for (int column = 0; column < family.values.count(); ++column)
            staged.back().values.push_back(download_column(family, column));
    }
    return staged;
}

void Particles::settle(const Mesh& mesh, bool sorts) {
    if (!exist()) return;
    const exec::Phase phase("particles");
    for (Family& family : families_) migration_.settle(mesh, family, sorts || may_leave_);
}

Weigh Particles::weigh() const {
    if (!exist()) return {};
    return [this](const exec::Array<Leaf>& leaves, std::int64_t* loads) {
        for (const Family& family : families_) count_in_leaves(geometry_, family, leaves, loads);
    };
}

void Particles::deposit_mass(const Mesh& mesh, const GasView& gas) {
    if (model_.particle_density >= 0) deposit(mesh, "mass", &gas.own(model_.particle_density, 0));
}

bool Particles::deposit(const Mesh& mesh, const std::string& attribute, double* density) {
    std::vector<std::pair<const Family*, int>> columns;
    for (const Family& family : families_)
        if (const int column = family.values.index_of(attribute);
            column >= 0 && !(family.is_tracer && column == column::mass))
            columns.emplace_back(&family, column);
    if (columns.empty()) return false;
    const exec::Phase phase("particles");
    if (may_leave_ || !totals_.contains(attribute)) {
        totals_[attribute] = 0;
        for (const auto& [family, column] : columns) totals_[attribute] += total_of(*family, column, mesh.ranks());
    }
    deposit_.begin(mesh, totals_[attribute]);
    for (const auto& [family, column] : columns) deposit_.add(mesh, *family, column);
    deposit_.finish(mesh, density);
    return true;
}

void Particles::push(const Mesh& mesh, double dt) {
    if (!exist()) return;
    const exec::Phase phase("particles");
    for (const Family& family : families_)
        amr::push(mesh, family, family.is_tracer ? exec::FieldView{} : pull_, folds_, dt / 2, dt);
}

void Particles::kick(const Mesh& mesh, exec::FieldView self_pull, double dt) {
    if (model_.particle_density < 0) return;
    const exec::Phase phase("particles");
    pull_ = self_pull;
    if (model_.gravity.exists()) {
        total_pull_.reserve(cells_with_foreign(mesh));
        pull_ = total_pull_.view();
        add_fixed_pull(mesh, model_.gravity.view(), self_pull, pull_);
    }
    for (int axis = 0; axis < pull_.count; ++axis) share_skins(mesh, geometry_.block_shift, &pull_(axis, 0));
    rate_ = 0;
    for (const Family& family : families_) {
        if (!family.is_tracer) rate_ = std::max(rate_, amr::kick(mesh, family, pull_, dt / 2));
        if (rate_ == exec::infinity)
            throw RunError("the velocity of a particle of \"{}\" is NaN or has overflowed", family.name);
    }
}

void Particles::follow(const Mesh& mesh, const GasView& gas, double dt) {
    const exec::Phase phase("particles");
    for (Family& family : families_) {
        if (!family.is_tracer) continue;
        follow_gas(mesh, family, gas, folds_, dt);
        migration_.settle(mesh, family, may_leave_);
    }
}

std::vector<std::string> Particles::integral_names() const {
    std::vector<std::string> names;
    for (const Family& family : families_) {
        names.push_back(family.name + "_count");
        if (family.is_tracer) continue;
        for (const char* name : {"mass", "momentum_x", "momentum_y", "momentum_z", "kinetic_energy"})
            names.push_back(family.name + "_" + name);
    }
    return names;
}

std::vector<double> Particles::integrals(const Mesh& mesh) const {
    std::vector<double> values;
    for (const Family& family : families_) {
        values.push_back(static_cast<double>(mesh.ranks().sum(family.count)));
        if (!family.is_tracer) std::ranges::copy(motion_of(family, mesh.ranks()), std::back_inserter(values));
    }
    return values;
}

}  // namespace flumen::amr
