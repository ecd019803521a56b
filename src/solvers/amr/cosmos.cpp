#include "solvers/amr/cosmos.hpp"

#include <algorithm>
#include <cmath>

#include "solvers/amr/gravity/kick.hpp"
#include "solvers/amr/hydro/measures.hpp"

namespace flumen::amr {
namespace {

/// What gives the stored fields and their time a meaning.
std::map<std::string, double> numbers_of(const Expansion& cosmology) {
    return {{"cosmology.omega_matter", cosmology.matter},
            {"cosmology.omega_lambda", cosmology.lambda},
            {"cosmology.hubble", cosmology.hubble}};
}

}  // namespace

std::vector<config::Key> Cosmos::keys() {
    std::vector<config::Key> keys;
    for (const auto& part :
         {SelfGravity::keys(), Particles::keys(), Expansion::keys(), Radiation::keys(), Epoch::keys()})
        keys.insert(keys.end(), part.begin(), part.end());
    return keys;
}

Cosmos::Cosmos(config::Case& settings, const Geometry& geometry, const InitialState& initial, const GasHalos& halos,
               Dynamics& dynamics, GasModel& model, OwnFields& own, Ledger& ledger)
    : geometry_(geometry),
      model_(model),
      halos_(halos),
      dynamics_(dynamics),
      ledger_(ledger),
      epoch_(settings, model),
      particles_(settings, geometry, initial, halos.folds(), model, own) {
    const auto hydro = settings.table("hydro");
    if (!model.has_gas && model.particle_density < 0)
        hydro.refuse("enabled", "is false, and there are no massive particles");
    if (SelfGravity::is_asked_for(settings)) gravity_.emplace(settings, geometry, model, own);
    if (model.has_radiation) radiation_.emplace(settings, geometry, halos.folds(), model, own);
    if (model.has_gas && (model.cosmology || model.has_radiation))
        temperature_ = own.add(hydro, "hydrogen_fraction", {{"temperature", "K"}}, model);
    if (kicks_gas() && geometry.local_levels > 0)
        dynamics.kick_substeps([this](const exec::FieldSet& state, const int* only_where, double dt) {
            kick_gas(*mesh_, model_.view(state), {.pull = gravity_->pull().view(), .dt = dt, .only_where = only_where},
                     ledger_);
        });
}

double Cosmos::memory_for(double cells) const {
    const double numbers = static_cast<double>(model_.own_fields.size()) + (gravity_ ? SelfGravity::storage : 0) +
                           (radiation_ ? Radiation::storage : 0) + (particles_.exist() ? 1 : 0);
    const double share = cells / static_cast<double>(geometry_.root_count() * geometry_.block_cells());
    return sizeof(double) * numbers * cells + 1.5 * particles_.bytes() * std::min(share, 1.0);
}

void Cosmos::begin(Mesh& mesh, const exec::FieldSet& state, double clock, bool resumed) {
    mesh_ = &mesh;
    if (radiation_ && !resumed) {
        radiation_->check(mesh, model_.view(state));
        radiation_->open_budget(mesh, epoch_.scales(clock));
    }
    find_forces(mesh, state, epoch_.step(clock, 0), true);
    if (!resumed) move_tracers(mesh, state, epoch_.step(clock, 0));
}

double Cosmos::time_step(const Mesh& mesh, double clock, double signal_rate) const {
    double dt = particles_.time_step();
    const double latest = clock + epoch_.advance_for(clock, exec::infinity);  // when light is fastest
    if (radiation_) dt = std::min(dt, radiation_->time_step(mesh, epoch_.scales(latest)));
    if (gravity_) dt = std::min(dt, (kicks_gas() ? 0.5 : 2) / gravity_->collapse_rate());
    if (!kicks_gas()) return dt;
    // The first kick adds to the speed with which the gas flows.
    const double fall = gravity_->fall_rate();
    const double cfl = dynamics_.cfl();
    return std::min(
        {dt, 0.5 / std::sqrt(fall), 2 * cfl / (signal_rate + std::sqrt(signal_rate * signal_rate + 2 * fall * cfl))});
}

void Cosmos::before_flow(const Mesh& mesh, const exec::FieldSet& state, const Step& step) {
    const bool is_local = geometry_.local_levels > 0;
    if (kicks_gas() && (!is_local || model_.cosmology))
        kick_gas(mesh, model_.view(state),
                 {gravity_->pull().view(), is_local ? 0 : step.dt / 2, epoch_.half_expansion(step)}, ledger_);
}

void Cosmos::after_flow(Mesh& mesh, const exec::FieldSet& state, const Step& step, double& signal_rate) {
    // Substeps have had the old pull throughout, of which the new one is to replace half.
    if (kicks_gas() && geometry_.local_levels > 0)
        kick_gas(mesh, model_.view(state), {gravity_->pull().view(), -step.dt / 2}, ledger_);
    if (!radiation_) return;
    const double middle = (step.from + step.to) / 2;
    radiation_->advance(mesh, model_.view(state), particles_, epoch_.scales(middle), middle, step.dt, ledger_);
    if (!kicks_gas()) signal_rate = largest_rate(mesh, model_.view(state), false);
}

void Cosmos::after_regrid(Mesh& mesh, const exec::FieldSet& state, const Step& step, bool sorts, double& signal_rate) {
    find_forces(mesh, state, step, sorts);
    if (kicks_gas())
        signal_rate =
            kick_gas(mesh, model_.view(state),
                     {gravity_->pull().view(), step.dt / 2, epoch_.half_expansion(step), nullptr, true}, ledger_);
    move_tracers(mesh, state, step);
}

void Cosmos::find_forces(Mesh& mesh, const exec::FieldSet& state, const Step& step, bool sorts) {
    particles_.settle(mesh, sorts);
    particles_.deposit_mass(mesh, model_.view(state));
    if (gravity_) gravity_->solve(mesh, model_.view(state), step.from, step.to);
    particles_.kick(mesh, gravity_ ? gravity_->pull().view() : exec::FieldView{}, step.dt);
}

void Cosmos::move_tracers(Mesh& mesh, const exec::FieldSet& state, const Step& step) {
    if (!particles_.have_tracers()) return;
    mesh.fill_halos(state, {.rules = halos_, .time = step.time + step.dt});
    particles_.follow(mesh, model_.view(state), step.dt);
}

void Cosmos::derive_fields(const Mesh& mesh, const exec::FieldSet& state, double clock) const {
    if (temperature_ >= 0)
        find_temperature(mesh, model_, model_.view(state), epoch_.scales(clock).kelvin(), temperature_);
}

std::vector<std::string> Cosmos::integral_names() const {
    auto names = particles_.integral_names();
    if (gravity_) names.emplace_back("binding_energy");
    if (model_.cosmology) names.insert(names.end(), {"redshift", "supercomoving_time", "density_min", "density_max"});
    if (radiation_) std::ranges::copy(Radiation::integral_names(), std::back_inserter(names));
    return names;
}

std::vector<double> Cosmos::integrals(const Mesh& mesh, const exec::FieldSet& state, double clock) const {
    const GasView gas = model_.view(state);
    auto values = particles_.integrals(mesh);
    if (gravity_) values.push_back(gravity_->binding_energy(mesh, gas));
    if (model_.cosmology) {
        const double* density = model_.has_gas ? &gas.fields(field::density, 0) : &gas.own(model_.particle_density, 0);
        const double mean =
            total(mesh, density) /
            (static_cast<double>(geometry_.root_count() * geometry_.block_cells()) * geometry_.cell_volume(0));
        const auto [least, most] = extremes(mesh, density);
        values.insert(values.end(), {1 / clock - 1, epoch_.time_at(clock), least / mean, most / mean});
    }
    if (radiation_)
        std::ranges::copy(radiation_->integrals(mesh, gas, epoch_.scales(clock)), std::back_inserter(values));
    return values;
}

std::map<std::string, double> Cosmos::results() const {
    auto results = gravity_ ? gravity_->results() : std::map<std::string, double>();
    if (radiation_) results["radiation_substeps"] = radiation_->mean_substeps();
    return results;
}

void Cosmos::save(io::CheckpointWriter& checkpoint, const Mesh& mesh) const {
    if (model_.cosmology) {
        checkpoint.manifest().numbers["cosmology"] = 1;
        checkpoint.manifest().numbers.merge(numbers_of(*model_.cosmology));
    }
    particles_.save(checkpoint, mesh);
    if (radiation_) radiation_->save(checkpoint);
}

void Cosmos::resume(const io::CheckpointReader& checkpoint) {
    if (radiation_) radiation_->resume(checkpoint);
}

void Cosmos::require_like_parent(const io::CheckpointReader& parent) const {
    const auto require = [&](bool theirs, bool ours, const char* what) {
        if (theirs != ours)
            throw InputError("{}: was run {} {}, and the case is not", parent.path().string(),
                             theirs ? "with" : "without", what);
    };
    require(parent.manifest().numbers.contains("cosmology"), model_.cosmology.has_value(), "cosmology");
    require(parent.has("fields/density"), model_.has_gas, "gas");
    if (!model_.cosmology) return;
    const auto& numbers = parent.manifest().numbers;
    for (const auto& [key, ours] : numbers_of(*model_.cosmology))  // GRAFIC files hold them in single precision
        if (numbers.contains(key) && std::fabs(numbers.at(key) - ours) > 1e-6 * std::max(1.0, ours))
            throw InputError("{}: was run with {} = {:.7g}, and the case has {:.7g}", parent.path().string(), key,
                             numbers.at(key), ours);
    if (numbers.contains("particles.dark_matter") &&
        std::ranges::count(particles_.integral_names(), "dark_matter_mass") == 0)
        throw InputError(
            "{}: has the particles \"dark_matter\", which the case would lose; keep the parent's "
            "initial.kind, or give [[particles]] of that name",
            parent.path().string());
}

}  // namespace flumen::amr
