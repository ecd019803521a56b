#pragma once

#include "config/case.hpp"

namespace flumen::amr {

/// If the case starts from GRAFIC files, their header gives what it leaves out of [cosmology], and time.start.
void take_defaults_from_grafic(config::Case& settings);

}  // namespace flumen::amr
