// The elements of a case, and the ions that they make.
#pragma once

#include "atomic/ladder.hpp"
#include "config/case.hpp"
#include "solvers/edge/plasma/setting.hpp"
#include "solvers/edge/species/closure.hpp"

namespace flumen::edge {

struct Species {
    std::string name;
    atomic::Ladder ladder;
    double mass = 0;
    int first_ion = 0;
    // The first species takes these from [initial], [core] and [wall].
    std::optional<Setting> fraction{};
    int initial_charge = 1;
    std::optional<Setting> core_particles{};
    double recycling = -1;  // below zero is the wall's
    double sputter_yield = 0;
    double binding_energy = 0;
    std::uint32_t sputtered_from = 0;  // a bit for a segment, or none for the whole wall

    const atomic::Element& element() const { return *ladder.element; }
    bool is_hydrogen() const { return element().charge == 1; }
    bool condenses() const { return element().symbol == "Be" || element().symbol == "C"; }
    double sticking() const { return condenses() && recycling >= 0 ? 1 - recycling : 0; }
    /// As "Ne3". The atoms have charge 0.
    std::string name_of(int charge) const { return name + std::to_string(charge); }
};

struct SpeciesList : std::vector<Species> {
    static std::vector<config::Key> keys();
    explicit SpeciesList(config::Case& settings);
    /// `has_wall` if that gives atoms back.
    void read_boundaries(config::Case& settings, bool has_core, bool has_wall,
                         const std::vector<std::string>& segments);

    bool is_mixed() const { return size() > 1; }
    int ions() const { return back().first_ion + back().element().charge; }
    std::vector<Closure::Particle> particles() const;
    /// Where the set of fields of a species' ion begins. Its atoms are in that of charge 1.
    int fields_of(const Species& species, int charge) const;
    /// The one that `key` names.
    int find(const config::Section& section, const std::string& key) const;
};

}  // namespace flumen::edge
