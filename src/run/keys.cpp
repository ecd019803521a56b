#include "run/keys.hpp"

#include <algorithm>

#include "config/text.hpp"
#include "run/checkpoint_keys.hpp"
#include "run/solver.hpp"
#include "run/storage_keys.hpp"

namespace flumen::run {

config::Schema schema_of(const std::string& solver) {
    using config::Shape;
    using config::Type;
    const auto known = Solvers::names();
    if (std::ranges::count(known, solver) == 0)
        throw InputError("this build has no solver \"{}\"{}", solver, config::suggestion_or_list(solver, known));

    config::Schema schema{.solver = solver, .keys = {}, .repeated = {"output", "probe"}};
    Solvers::make(solver)->declare_keys(schema);
    schema.add({
        {.path = "time.end", .help = "The time at which the run ends.", .unit = "time", .range = {.least = 0}},
        {.path = "time.steps",
         .type = Type::integer,
         .help = "The step at which it ends, counted from the start of the run.",
         .range = {.least = 0}},
        {.path = "time.wall_limit",
         .type = Type::duration,
         .help = "Each job stops in time to write a checkpoint within this. Default: the end of the Slurm job.",
         .unit = "s",
         .range = config::positive},
        {.path = "time.max_dt", .help = "The longest step.", .unit = "time", .range = config::positive},
        {.path = "output.name",
         .type = Type::name,
         .help = "Starts the names of the files.",
         .fallback = "\"snapshot\""},
        {.path = "output.every",
         .help = "A snapshot at the first step at or after each multiple of this time.",
         .unit = "time",
         .range = config::positive},
        {.path = "output.steps",
         .type = Type::integer,
         .help = "A snapshot every so many steps. With neither key, there is one at the end only.",
         .range = {.least = 1}},
        {.path = "output.fields",
         .type = Type::name,
         .help = "The fields to write. Default: all.",
         .shape = Shape::list},
        {.path = "output.enabled", .type = Type::flag, .help = "False writes nothing.", .fallback = "true"},
        {.path = "series.steps",
         .type = Type::integer,
         .help = "Steps between the rows of series.csv.",
         .fallback = "10",
         .range = {.least = 1}},
        {.path = "checkpoint.every",
         .type = Type::duration,
         .help = "Wall time between checkpoints. One is always written at the end.",
         .fallback = "\"30min\"",
         .unit = "s",
         .range = config::positive},
        {.path = "checkpoint.steps",
         .type = Type::integer,
         .help = "Also one every so many steps.",
         .range = {.least = 1}},
        {.path = "checkpoint.keep",
         .type = Type::integer,
         .help = "How many of the newest are kept.",
         .fallback = "2",
         .range = {.least = 1}},
        {.path = "checkpoint.format",
         .type = Type::choice,
         .help = "A run resumes from either.",
         .fallback = "\"bp5\"",
         .choices = {"bp5", "hdf5"}},
    });
    schema.add(storage_keys());
    schema.add(bp5_keys("checkpoint"));
    schema.add({
        {.path = "probe.name",
         .type = Type::name,
         .help = "Starts the names of its columns in series.csv.",
         .required = true},
        {.path = "probe.at", .help = "Its position.", .unit = "length", .shape = Shape::list, .required = true},
    });
    return schema;
}

}  // namespace flumen::run
