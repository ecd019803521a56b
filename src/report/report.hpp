// The report on a run: the pictures that its solver's users look at first.
#pragma once

#include "analysis/run.hpp"

namespace flumen::report {

/// As one HTML page. A part that cannot be drawn gives way to a note that says why.
std::string report_on(const analysis::Run& run);

}  // namespace flumen::report
