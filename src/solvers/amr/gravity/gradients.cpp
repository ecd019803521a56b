#include "solvers/amr/gravity/gradients.hpp"

#include "solvers/amr/elliptic/octet.hpp"

namespace flumen::amr {
namespace {

template <int dimensions>
void differentiate_in(const PoissonGrid& grid, const double* x, double* potential, exec::FieldView pull,
                      double* rates) {
    foreach_octet_run("gravity.pull", grid, [=] FLUMEN_DEVICE(const exec::Team& team, int first, int count) {
        constexpr int size = 1 << dimensions;
        const int leaf = Octet<dimensions>(grid, first).leaf;
        const int start = grid.index(grid.tree.leaves[leaf].slot, {});
        const Real3 inverse_spacing = grid.inverse_spacing(leaf);
        double rate = 0;
        team.for_each(count, [&](int n) {
            const Octet<dimensions> octet(grid, first + n);
            const auto own = octet.load(x);
            Vec<Vec<double, size>, 3> along{};
            bool at_wall = false;
            octet.foreach_rise(x, own, [&](int axis, int cell, double rise, double stiffer) {
                along[axis][cell] += rise;
                at_wall = at_wall || stiffer == toward_wall - 1;
            });
            FLUMEN_UNROLL
            for (int cell = 0; cell < size; ++cell) {
                double sum = 0;
                FLUMEN_UNROLL
                for (int axis = 0; axis < dimensions; ++axis) {
                    along[axis][cell] = (0.5 - (cell >> axis & 1)) * inverse_spacing[axis] *
                                        (along[axis][cell] + (own[cell] - own[cell ^ 1 << axis]));
                    sum += std::fabs(along[axis][cell]) * inverse_spacing[axis];
                }
                rate = larger(rate, at_wall ? 0 : sum);
            }
            octet.store_in(potential + start, own);
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) octet.store(&pull(axis, 0), along[axis]);
        });
        const double share = grid.tree.geometry.step_share(grid.tree.leaves[leaf].key.level);
        team.merge_max(rates + leaf, rate * share * share);
    });
}

template <int dimensions>
void differentiate_transposed_in(const PoissonGrid& grid, int wanted, const double* x, double* result) {
    foreach_octet("gravity.transpose", grid, [=] FLUMEN_DEVICE(int number) {
        const Octet<dimensions> octet(grid, number);
        const auto own = octet.load(x);
        typename Octet<dimensions>::Values to_face{};  // from each cell to its face on the outside of the octet
        octet.foreach_rise(x, own, [&](int axis, int cell, double rise, double stiffer) {
            if (axis != wanted) return;
            // Each side counts with its width, so a face at a jump has 2/3 of the coarse value.
            if (stiffer < 0)
                to_face[cell] += rise + octet.mean_on_face(own, axis, cell >> axis & 1) - own[cell];
            else
                to_face[cell] += (stiffer == 0 || stiffer == toward_wall - 1 ? 0.5 : 0.25) * rise;
        });
        const double inverse_spacing = grid.inverse_spacing(octet.leaf)[wanted];
        FLUMEN_UNROLL
        for (int axis = 0; axis < dimensions; ++axis) {
            if (axis != wanted) continue;
            FLUMEN_UNROLL
            for (int cell = 0; cell < 1 << dimensions; ++cell)
                to_face[cell] = (1 - 2 * (cell >> axis & 1)) * inverse_spacing *
                                (to_face[cell] + 0.5 * (own[cell] - own[cell ^ 1 << axis]));
        }
        octet.store(result, to_face);
    });
}

}  // namespace

void differentiate(const PoissonGrid& grid, const double* x, double* potential, exec::FieldView pull, double* rates) {
    (grid.tree.geometry.dimensions == 3 ? differentiate_in<3> : differentiate_in<2>)(grid, x, potential, pull, rates);
}

void differentiate_transposed(const PoissonGrid& grid, int axis, const double* x, double* result) {
    (grid.tree.geometry.dimensions == 3 ? differentiate_transposed_in<3> : differentiate_transposed_in<2>)(grid, axis,
                                                                                                           x, result);
}

}  // namespace flumen::amr
