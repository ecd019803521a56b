#include "solvers/amr/refinement/refinement.hpp"

#include <algorithm>

namespace flumen::amr {

std::vector<config::Key> Refinement::keys() {
    using config::Type;
    std::vector<config::Key> keys{
        {.path = "mesh.regrid_interval",
         .type = Type::integer,
         .help = "Steps between regrids.",
         .fallback = "1",
         .range = {.least = 1}},
        {.path = "mesh.buffer",
         .type = Type::integer,
         .help = "Cells around a marked cell that are refined with it, at most a block's edge. Default: as many as a "
                 "wave can cross between regrids.",
         .range = {0, 32}},
        config::label_of("refine"),
        {.path = "refine.criterion",
         .type = Type::choice,
         .help = "What is measured. A block refines if any criterion asks at any cell, and coarsens if none holds it. "
                 "Default: particles if there are massive ones, else gradient.",
         .choices = Criteria::names()},
        {.path = "refine.above",
         .help = "Refine where the measure is above this. Default: 0.05 for gradient, 0.8 for second_derivative, 0.25 "
                 "for jeans, 7.5 for particles.",
         .range = config::positive},
        {.path = "refine.below",
         .help = "Coarsen where it is below this. Default: a share of above at which new blocks stay.",
         .range = {.least = 0}},
        {.path = "refine.max_level",
         .type = Type::integer,
         .help = "The finest level that this criterion asks for. Default: mesh.levels.",
         .range = {0, 20}},
        {.path = "refine.until",
         .help = "After this time the criterion is dropped; 0 applies it to the initial state only.",
         .unit = "time"},
    };
    std::ranges::copy(Criteria::keys(), std::back_inserter(keys));
    return keys;
}

Refinement::Refinement(config::Case& settings, const Geometry& geometry, const GasModel& model) {
    const auto mesh = settings.table("mesh");
    every_ = mesh.integer("regrid_interval");
    const std::int64_t crossed = std::min<std::int64_t>(every_, 64) << geometry.local_levels;
    if (!mesh.has("buffer") && every_ >= geometry.block())
        mesh.refuse(
            "regrid_interval",
            fmt::format("lets waves outrun the refined cells; keep it below the block edge, {}, or set mesh.buffer",
                        geometry.block()));
    if (!mesh.has("buffer") && crossed > geometry.block())
        settings.table("time").refuse(
            "local_levels", fmt::format("lets waves cross {} of the finest cells between regrids, and so outrun them; "
                                        "keep that within the block edge, {}, or set mesh.buffer",
                                        crossed, geometry.block()));
    // With local steps the criteria see the state after the step, so they need no cell for a delay.
    buffer_ =
        static_cast<int>(mesh.has("buffer") ? mesh.integer("buffer") : crossed + (geometry.local_levels == 0 ? 1 : 0));
    if (buffer_ > geometry.block())
        mesh.refuse("buffer", fmt::format("must not exceed the block edge, {}", geometry.block()));

    const auto time = settings.table("time");
    const auto gravity = settings.table("self_gravity");
    for (const auto& entry : settings.entries("refine", geometry.levels > 0)) {
        entry.set_default("criterion", model.particle_density >= 0 ? "\"particles\"" : "\"gradient\"");
        const auto max_level = entry.has("max_level") ? static_cast<int>(entry.integer("max_level")) : geometry.levels;
        if (entry.text("criterion") == "jeans" && !model.cosmology && gravity.has("constant"))
            entry.set_default("gravitational_constant", fmt::format("{}", gravity.number("constant")));
        double until = entry.number_or("until", exec::infinity);
        if (until == 0 && time.has("start")) until = time.number("start");
        entries_.push_back(
            {Criteria::make(entry.text("criterion"), entry, model), std::min(max_level, geometry.levels), until});
        if (!model.has_gas && entries_.back().criterion->needs_gas())
            entry.refuse("criterion", "looks at the gas, and hydro.enabled is false");
    }
}

Watch Refinement::begin(const Mesh& mesh, double time, bool can_watch) {
    marks_.assign_bytes(static_cast<std::size_t>(mesh.blocks().count), 0);
    watched_ = nullptr;
    for (const auto& entry : entries_) {
        const auto differences = entry.criterion->as_differences();
        if (!can_watch || !differences || time > entry.until) continue;
        watched_ = &entry;
        return {*differences, marking_of(entry)};
    }
    return {};
}

exec::Array<Marks>& Refinement::finish(const Mesh& mesh, const GasView& gas, double time) {
    for (const auto& entry : entries_)
        if (&entry != watched_ && time <= entry.until) entry.criterion->mark({mesh, gas, time, marking_of(entry)});
    return marks_;
}

exec::Array<Marks>& Refinement::mark_initial(const Mesh& mesh, const GasView& gas, double time) {
    marks_.upload(std::vector(static_cast<std::size_t>(mesh.blocks().count), Marks{.hold = 1U << no_direction}));
    for (const auto& entry : entries_)
        if (time <= entry.until) entry.criterion->mark({mesh, gas, time, marking_of(entry)});
    return marks_;
}

}  // namespace flumen::amr
