// The time that moments and a velocity grid each need to reach one error.
#pragma once

#include "timed_run.hpp"

namespace flumen::gk {

Figures compare_at_equal_error(const config::CaseSource& source, const config::Section& bench,
                               const comm::Communicator& ranks);

}  // namespace flumen::gk
