#include "solvers/edge/species/species.hpp"

#include <algorithm>

#include "config/key_makers.hpp"
#include "config/text.hpp"

namespace flumen::edge {
namespace {

constexpr int most_ions = 48;

}  // namespace

std::vector<config::Key> SpeciesList::keys() {
    using config::Key;
    using config::Type;
    using namespace config::make;
    std::vector<std::string> symbols;
    for (const auto& element : atomic::elements()) symbols.push_back(config::lower_case(element.symbol));
    std::vector<Key> keys{
        {.path = "species.element",
         .type = Type::choice,
         .help = "The first species is the main one, and an isotope of hydrogen. Each charge is a fluid.",
         .fallback = "\"D\"",
         .choices = symbols,
         .fixed = true},
        {.path = "species.name",
         .type = Type::name,
         .help = "For --set, puff.species and the output. Default: the element's symbol.",
         .fixed = true},
        {.path = "species.mass",
         .help = "Default: the element's.",
         .unit = "u",
         .range = config::positive,
         .fixed = true},
        {.path = "species.fraction",
         .type = Type::field,
         .help = "Its density at the start, over the first species'.",
         .fallback = "0",
         .variables = variable_names(place_variables),
         .fixed = true},
        {.path = "species.initial_charge",
         .type = Type::integer,
         .help = "Of those ions.",
         .fallback = "1",
         .range = {.least = 1},
         .fixed = true},
        {.path = "species.core_particles",
         .type = Type::field,
         .help = "Its bare nuclei that enter through the core boundary.",
         .fallback = "0",
         .unit = "1/s",
         .variables = {"t"}},
        number("species.recycling",
               "Default: wall.recycling, but 0 for beryllium and carbon, whose atoms stick likewise.", "", "", {0, 1}),
        number("species.sputter_yield", "Its atoms that each ion frees from the wall, as by chemical sputtering.", "0",
               "", not_negative),
        number("species.binding_energy", "Of its atoms to the wall. Adds their physical sputtering.", "", "eV",
               config::positive),
        {.path = "species.sputtered_from", .type = Type::name, .help = "A segment's name. Default: the whole wall."},
    };
    std::ranges::copy(atomic::Ladder::keys("species"), std::back_inserter(keys));
    return keys;
}

SpeciesList::SpeciesList(config::Case& settings) {
    const auto entries = settings.entries("species", true);
    for (const auto& keys : entries) {
        Species species{.name = "",
                        .ladder = atomic::Ladder::read(atomic::element(keys.text("element")), keys),
                        .first_ion = empty() ? 0 : ions()};
        keys.set_default("name", fmt::format("\"{}\"", species.element().symbol));
        keys.set_default("mass", fmt::format("{}", species.element().mass));
        species.name = keys.text("name");
        species.mass = keys.number("mass") * atomic_mass / elementary_charge;
        if (std::ranges::count(*this, species.name, &Species::name) > 0)
            keys.refuse("name",
                        fmt::format("\"{}\" is used twice; give each species its own element or name", species.name));
        if (empty() && !species.is_hydrogen()) keys.refuse("element", "must be H, D or T for the first species");
        if (!empty()) {
            species.fraction.emplace(keys, "fraction");
            if (!species.fraction->is_zero())
                species.initial_charge = static_cast<int>(std::min<std::int64_t>(keys.integer("initial_charge"), 1000));
            if (species.initial_charge > species.element().charge)
                keys.refuse("initial_charge",
                            fmt::format("is above that of the nucleus, {}", species.element().charge));
        }
        push_back(std::move(species));
        if (ions() > most_ions) keys.refuse("element", fmt::format("is beyond the limit of {} ions in all", most_ions));
    }
}

void SpeciesList::read_boundaries(config::Case& settings, bool has_core, bool has_wall,
                                  const std::vector<std::string>& segments) {
    const auto entries = settings.entries("species", true);
    for (std::size_t n = 1; n < size(); ++n) {
        const config::Section& keys = entries[n];
        Species& species = (*this)[n];
        if (has_core) species.core_particles.emplace(keys, "core_particles");
        if (!has_wall) continue;
        if (species.condenses()) keys.set_default("recycling", "0");
        if (keys.has("recycling")) species.recycling = keys.number("recycling");
        species.sputter_yield = keys.number("sputter_yield");
        if (keys.has("binding_energy")) species.binding_energy = keys.number("binding_energy");
        if (!keys.has("sputtered_from") || species.sputter_yield + species.binding_energy == 0) continue;
        const std::string name = keys.text("sputtered_from");
        const auto segment = std::ranges::find(segments, name);
        if (segment == segments.end())
            keys.refuse("sputtered_from", "names no segment" + config::suggestion_or_list(name, segments));
        species.sputtered_from = 1U << (segment - segments.begin());
    }
}

std::vector<Closure::Particle> SpeciesList::particles() const {
    std::vector<Closure::Particle> particles;
    for (const Species& species : *this)
        for (int charge = 1; charge <= species.element().charge; ++charge)
            particles.push_back({species.mass, static_cast<double>(charge)});
    return particles;
}

int SpeciesList::fields_of(const Species& species, int charge) const {
    return is_mixed() ? field::of_ion(species.first_ion + charge - 1) : 0;
}

int SpeciesList::find(const config::Section& section, const std::string& key) const {
    const std::string name = section.text(key);
    std::vector<std::string> names;
    for (const Species& species : *this) names.push_back(species.name);
    auto found = std::ranges::find(names, name);
    if (found == names.end()) found = std::ranges::find(names, config::lower_case(name), config::lower_case);
    if (found == names.end()) section.refuse(key, "names no species" + config::suggestion_or_list(name, names));
    return static_cast<int>(found - names.begin());
}

}  // namespace flumen::edge
