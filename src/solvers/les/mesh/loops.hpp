// Loops over the modes or the sites of some planes. Include this only in files that CMake lists under KERNELS.
#pragma once

#include "exec/for_each_in_box.hpp"
#include "solvers/les/mesh/mode.hpp"
#include "solvers/les/mesh/storage.hpp"

namespace flumen::les {

/// Runs `body(k, mode)`.
template <class Body>
void for_each_mode(const char* name, const Grid& grid, Range planes, const Body& body) {
    exec::for_each_in_box(name, planes.count(), grid.ny, grid.width(), [=] FLUMEN_DEVICE(int k, int row, int column) {
        body(planes.first + k, mode_at(grid, row, column));
    });
}

struct Site {
    int index;
    int i, j;
};

/// Runs `body(k, site)`.
template <class Body>
void for_each_site(const char* name, const Grid& grid, Range planes, const Body& body) {
    exec::for_each_in_box(name, planes.count(), grid.row_groups(), rows_together * grid.nx,
                          [=] FLUMEN_DEVICE(int k, int group, int place) {
                              const int j = group * rows_together + place % rows_together;
                              body(planes.first + k, Site{group * rows_together * grid.nx + place,
                                                          place / rows_together, smaller(j, grid.ny - 1)});
                          });
}

}  // namespace flumen::les
