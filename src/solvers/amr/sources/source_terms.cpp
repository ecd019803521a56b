#include "solvers/amr/sources/source_terms.hpp"

#include <algorithm>

#include "solvers/amr/hydro/measures.hpp"

namespace flumen::amr {

std::vector<config::Key> SourceTerms::keys() {
    std::vector<config::Key> keys{config::label_of("source"),
                                  {.path = "source.kind",
                                   .type = config::Type::choice,
                                   .help = "The term.",
                                   .choices = Sources::names(),
                                   .required = true}};
    std::ranges::copy(Sources::keys(), std::back_inserter(keys));
    return keys;
}

SourceTerms::SourceTerms(config::Case& settings, GasModel& model, OwnFields& own)
    : own_(own), first_field_(static_cast<int>(model.own_fields.size())) {
    for (const auto& entry : settings.entries("source")) {
        if (!model.has_gas) settings.table("hydro").refuse("enabled", "is false, and sources need a gas");
        sources_.push_back(Sources::make(entry.text("kind"), entry, model));
        own.add(entry, *sources_.back(), model);
    }
}

void SourceTerms::start(const Mesh& mesh, const GasView& gas) const {
    for (const auto& source : sources_) source->start(mesh, own_.seen_by(*source, gas));
}

double SourceTerms::time_step(const Mesh& mesh, const GasView& gas, double time, double end, double dt) const {
    for (const auto& source : sources_) {
        const auto allowed = [&](double ahead) {
            return source->time_step(mesh, own_.seen_by(*source, gas), std::max(time, std::min(time + ahead, end)));
        };
        dt = std::min(dt, allowed(0));
        // A source that switches on during the step must allow it then too.
        while (source->follows_clock() && dt < exec::infinity) {
            const double later = std::min(allowed(dt / 2), allowed(dt));
            if (later >= dt) break;
            dt = std::clamp(later, 0.25 * dt, 0.9 * dt);
        }
    }
    return dt;
}

void SourceTerms::apply(Mesh& mesh, const GasView& gas, double time, double dt, Ledger& ledger) const {
    if (own_.values().count() > first_field_) mesh.fill_halos(own_.values(), {.rules = own_, .time = time});
    for (const auto& source : sources_) {
        const GasView view = own_.seen_by(*source, gas);
        source->transport(mesh, view, dt);
        source->apply(mesh, view, time, dt, ledger);
    }
}

std::vector<std::string> SourceTerms::integral_names() const {
    std::vector<std::string> names;
    for (int n = first_field_; n < own_.values().count(); ++n)
        names.push_back(own_.values().fields()[n].name + "_total");
    return names;
}

std::vector<double> SourceTerms::integrals(const Mesh& mesh) const {
    std::vector<double> values;
    for (int n = first_field_; n < own_.values().count(); ++n) values.push_back(total(mesh, own_.rows(n, 1).data));
    return values;
}

}  // namespace flumen::amr
