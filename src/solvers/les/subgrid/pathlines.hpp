// Carries fields on the faces along the flow, by interpolating each where its fluid came from.
#pragma once

#include "solvers/les/flow.hpp"

namespace flumen::les {

struct PathlineRules {
    bool walls_at_centres;  // whether a wall's plane counts as standing half a cell from the wall
    bool bottom_stays;
};

/// The first three of `moved` hold the velocity on entry. No path may rise or fall by more than the halo's depth.
void follow_pathlines(Flow& flow, const std::vector<Field>& fields, const std::vector<Field>& moved, double elapsed,
                      PathlineRules rules);

}  // namespace flumen::les
