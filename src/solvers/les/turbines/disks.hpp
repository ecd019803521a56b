// Actuator disks: a thrust -½ C'T |ud| ud A along the normal, spread by a filtered indicator (Calaf et al. 2010).
#pragma once

#include <memory>

#include "solvers/les/turbines/model.hpp"

namespace flumen::les {

std::vector<config::Key> disk_keys();
std::unique_ptr<TurbineModel> read_disks(config::Case& settings, const Flow& flow, std::set<std::string>& names);

}  // namespace flumen::les
