#include "solvers/xmhd/sources/drives.hpp"

#include <algorithm>

#include "solvers/xmhd/equilibrium/along_phi.hpp"
#include "solvers/xmhd/output/stored.hpp"

namespace flumen::xmhd {
namespace {

std::string pellet_name(std::size_t n) { return fmt::format("pellet{}_atoms", n); }

}  // namespace

std::vector<config::Key> Drives::keys() {
    std::vector<config::Key> all;
    for (const auto& keys : {CurrentControl::keys(), Pellet::keys(), Impurity::keys()})
        all.insert(all.end(), keys.begin(), keys.end());
    return all;
}

Drives::Drives(config::Case& settings, const MeshRecipe& mesh, Physics& physics, bool is_linear)
    : model_(&physics.model), symmetry_(mesh.symmetry()) {
    if (is_linear) return;
    if (const auto control = settings.table("control"); control.has("current")) {
        if (!model_->is_on("psi") || !mesh.has_walls()) control.refuse("current", "needs a wall, and psi to evolve");
        control_.emplace(control);
    }
    if (settings.table("impurity").has("element")) impurity_.emplace(settings, physics);
    for (const auto& pellet : settings.entries("pellet")) {
        if (!model_->is_on("n")) pellet.refuse("at", "needs the density to evolve: see model.density");
        pellets_.emplace_back(pellet, settings, mesh, impurity_ ? &impurity_->atom() : nullptr);
    }
}

int Drives::table_lines() const {
    return impurity_ ? PointTable::neutrals + impurity_->states() : pellets_.empty() ? 0 : PointTable::neutrals;
}

void Drives::load(const io::CheckpointReader& checkpoint) {
    if (control_) control_->load(checkpoint);
    for (std::size_t n = 0; n < pellets_.size(); ++n)
        if (checkpoint.manifest().numbers.contains(pellet_name(n)) && pellets_[n].launch() < checkpoint.manifest().time)
            pellets_[n].atoms_lost = checkpoint.number(pellet_name(n));
}

void Drives::start(Dynamics& dynamics, Projector& project, const io::CheckpointReader* earlier, Vector& state) {
    dynamics_ = &dynamics;
    if (earlier != nullptr) {
        load(*earlier);
        for (const Atom& atom : Atom::all())
            if (earlier->has(fmt::format("impurity/{}_0", atom.name)) && !(impurity_ && &impurity_->atom() == &atom))
                throw InputError("--from {}: that run holds {}, so impurity.element must name it",
                                 earlier->path().string(), atom.name);
    }
    if (impurity_) {
        const bool is_stored = earlier != nullptr && earlier->has("impurity/" + impurity_->names()[0]);
        const HostVector first = is_stored ? transfer(load_vector(*earlier, "impurity", impurity_->names()),
                                                      load_mesh(*earlier), project, ~0U, {})
                                           : impurity_->first_densities(project);
        impurity_->begin(space(), to_device(laid_on(first, space()).values));
    }
    after_step(state, 0);
}

void Drives::resume(Dynamics& dynamics, const io::CheckpointReader& checkpoint) {
    dynamics_ = &dynamics;
    load(checkpoint);
    if (impurity_) impurity_->begin(space(), resume_vector(checkpoint, "impurity", space(), impurity_->names()));
}

void Drives::save(io::CheckpointWriter& checkpoint) const {
    if (control_) control_->save(checkpoint);
    for (std::size_t n = 0; n < pellets_.size(); ++n)
        checkpoint.manifest().numbers[pellet_name(n)] = pellets_[n].atoms_lost;
    if (impurity_) save_vector(checkpoint, "impurity", space(), impurity_->densities, impurity_->names());
}

void Drives::before_step(const Vector& state, double time, double dt) {
    // The model's voltage is that of one period.
    if (control_)
        dynamics_->assembler().set_parameter("loop_voltage",
                                             model_->parameter("loop_voltage") + control_->voltage() / symmetry_);
    if (table_lines() == 0) return;
    const Toroidal& toroidal = space().toroidal();
    table_.assign_bytes(
        space().volume().patches.on_host().size() * toroidal.planes * toroidal.slices * table_lines() * row_size, 0);
    const PointTable table(space(), table_.data(), table_lines());
    for (Pellet& pellet : pellets_) pellet.deposit(space(), *model_, state, time, dt, table);
    if (impurity_) impurity_->advance(state, time, dt, table);
    dynamics_->add_sources({table.values, mhd_form().setting("particles").first, PointTable::neutrals, table.lines});
}

void Drives::after_step(Vector& state, double dt) {
    if (impurity_) impurity_->show_in(state);
    if (!control_) return;
    const auto& measures = mhd_form().integrals;
    const auto current = std::ranges::find(measures, "current", &Measure::name) - measures.begin();
    control_->observe(dynamics_->assembler().integrals(dynamics_->shown(state, 0))[current], dt);
}

std::vector<std::string> Drives::integral_names() const {
    std::vector<std::string> names;
    if (control_) names.emplace_back("loop_voltage");
    for (std::size_t n = 0; n < pellets_.size(); ++n) names.push_back(pellet_name(n));
    if (impurity_) names.insert(names.end(), {"impurity_atoms", "mean_charge", "radiated_power"});
    return names;
}

std::vector<double> Drives::integrals(const Vector& state) {
    std::vector<double> values;
    if (control_) values.push_back(symmetry_ * model_->parameter("loop_voltage") + control_->voltage());
    for (const Pellet& pellet : pellets_) values.push_back(pellet.atoms_lost);
    if (impurity_) std::ranges::copy(impurity_->integrals(state), std::back_inserter(values));
    return values;
}

}  // namespace flumen::xmhd
