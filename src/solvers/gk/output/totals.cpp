#include "solvers/gk/output/totals.hpp"

#include "solvers/gk/mesh/for_each_point.hpp"

namespace flumen::gk {
namespace {

// The contents are these for each species, and then the electric and the magnetic energy.
enum Content : int { particles, momentum, parallel_energy, perpendicular_energy, per_species };

double energy_of(const std::vector<double>& contents) {
    double energy = 0;
    for (std::size_t n = 0; n < contents.size(); ++n)
        if (n + 2 >= contents.size() || n % per_species >= parallel_energy) energy += contents[n];
    return energy;
}

}  // namespace

std::vector<std::string> Totals::names(const Model& model) {
    const auto add = [](std::vector<std::string>& names, const std::string& prefix,
                        std::initializer_list<const char*> ends) {
        for (const char* end : ends) names.push_back(prefix + "_" + end);
    };
    std::vector<std::string> names;
    for (const Species& one : model.species)
        add(names, one.name, {"particles", "momentum", "parallel_energy", "perpendicular_energy"});
    names.insert(names.end(), {"electric_energy", "magnetic_energy", "energy"});
    const auto add_balance = [&](const std::string& prefix) {
        add(names, prefix, {"source"});
        if (model.gas) add(names, prefix, {"reactions"});
        add(names, prefix, {"boundary", "buffer", "dissipation", "defect"});
    };
    for (const Species& one : model.species) add_balance(one.name);
    add_balance("energy");
    if (model.gas) add(names, "neutrals", {"particles", "source", "reactions", "boundary", "defect"});
    return names;
}

Totals::Totals(const Plasma& plasma, const Mesh& mesh)
    : plasma_(plasma), mesh_(mesh), initial_(contents()), initial_atoms_(atoms()) {}

double Totals::atoms() const {
    return plasma_.neutrals() != nullptr ? integral_of(mesh_, plasma_.neutrals()->density()) : 0;
}

std::vector<double> Totals::contents() const {
    const Stage& stage = plasma_.stage();
    const int fields = per_species * stage.phase.all_species;
    comm::ExactSums all;
    const auto sums = all.start(fields + 2);
    for (int n = 0; n < fields; ++n)
        integrate("gk.contents", stage.mesh, sums, n, [=] FLUMEN_DEVICE(const Spot& at) {
            const double mass = stage.phase.kinds[n / per_species].mass;
            const Real4 factors{1, mass, mass / 2, stage.mesh.metrics[at.table].field};
            return factors[n % per_species] * stage.moments(n / per_species, n % per_species, at.index);
        });
    plasma_.fields().add_energies(stage, sums, fields);
    return all.finish(mesh_.split().same_velocities());
}

std::vector<double> Totals::values() const {
    const auto now = contents();
    const int species = plasma_.stage().phase.all_species;
    auto values = now;
    values.push_back(energy_of(now));
    const auto add_balance = [&](Range of, book::Content content, double defect) {
        for (const book::Term term : {book::source, book::reactions, book::boundary, book::buffer, book::dissipation}) {
            if (term == book::reactions && plasma_.neutrals() == nullptr) continue;
            double& sum = values.emplace_back(0);
            for (int s = of.first; s < of.end(); ++s) sum += plasma_.books()[book::entry(s, term, content)];
            defect += book::brings(term) ? -sum : sum;
        }
        values.push_back(defect);
    };
    for (int s = 0; s < species; ++s)
        add_balance({s, 1}, book::particles, now[s * per_species] - initial_[s * per_species]);
    add_balance({0, species}, book::energy, energy_of(now) - energy_of(initial_));
    if (plasma_.neutrals() != nullptr) {
        const auto [puffed, reacted, lost] = plasma_.neutrals()->books();
        const double present = atoms();
        values.insert(values.end(),
                      {present, puffed, reacted, lost, present - initial_atoms_ - puffed - reacted + lost});
    }
    return values;
}

void Totals::save(io::CheckpointWriter& checkpoint) const {
    checkpoint.manifest().numbers["neutrals.initial"] = initial_atoms_;
    checkpoint.write("initial_contents", "as in the series",
                     io::Box::rows(1, 0, mesh_.split().ranks().is_root() ? 1 : 0, initial_.size()), initial_.data());
}

void Totals::resume(const io::CheckpointReader& checkpoint) {
    initial_atoms_ = checkpoint.number("neutrals.initial");
    checkpoint.read("initial_contents", io::Box::rows(1, 0, 1, initial_.size()), initial_.data());
}

}  // namespace flumen::gk
