#pragma once

#include "comm/communicator.hpp"

/// All the ranks that the test program was started on.
inline flumen::comm::Communicator all_ranks() { return flumen::comm::Communicator(MPI_COMM_WORLD); }
