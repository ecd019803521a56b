// The actuator lines, as kernels see them.
#pragma once

#include "solvers/les/turbines/line_coupling.hpp"

namespace flumen::les {

struct LinesView {
    const LineTurbine* turbines;
    const LinePoint* points;
    const PolarRow* polars;
    LineState* states;
    Real3* directions;
    Sample* samples;
    PointLoad* loads;
    Downwash* downwash;
    Flexure* flexures;
};

}  // namespace flumen::les
