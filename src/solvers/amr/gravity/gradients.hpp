// Differences on the finest grid of the Poisson solver. What they read must have its skins.
#pragma once

#include "exec/field_set.hpp"

namespace flumen::amr {

struct PoissonGrid;

/// Sets `pull` to minus the mean of the slopes at a cell's two faces, which are the solver's own fluxes. Also copies
/// `x` to the field `potential`, and raises `rates` to each leaf's fall rate. That leaves out the cells at walls, whose
/// pull may not be complete.
void differentiate(const PoissonGrid& grid, const double* x, double* potential, exec::FieldView pull, double* rates);

/// Applies minus the transpose of that map along one axis, on a symmetric grid, with nothing beyond the walls.
/// It is minus a derivative too, from values on the faces.
void differentiate_transposed(const PoissonGrid& grid, int axis, const double* x, double* result);

}  // namespace flumen::amr
