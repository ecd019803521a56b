// Actuator lines: turning blades whose lift and drag come from polars.
#pragma once

#include <memory>

#include "solvers/les/turbines/model.hpp"

namespace flumen::les {

std::unique_ptr<TurbineModel> read_lines(config::Case& settings, const Flow& flow, std::set<std::string>& names);

}  // namespace flumen::les
