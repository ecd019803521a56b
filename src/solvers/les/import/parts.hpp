// The parts of an import from LESGO. Each adds its own tables to the draft.
#pragma once

#include "importing/draft.hpp"
#include "solvers/les/flow.hpp"
#include "solvers/les/import/conf.hpp"

namespace flumen::les {

struct Conversion {
    Conf& conf;
    Draft& draft;
    Scales scales{};
    Real3 box{};
    std::optional<double> density{};
};

/// Each returns whether the case has any.
bool import_lines(Conversion& conversion);
bool import_disks(Conversion& conversion);
void import_solid(Conversion& conversion, bool has_cubic_cells);
void import_inflow(Conversion& conversion);
/// -∇p/ρ, or nothing.
std::vector<double> mean_force(Conf& conf, Draft& draft, double height);
void import_outputs(Conversion& conversion, bool has_disks);

}  // namespace flumen::les
