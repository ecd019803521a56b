#include "solvers/edge/magnetic/induction.hpp"

#include "linalg/planes/for_each_plane.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

linalg::PlaneLayout doubled(const linalg::PlaneLayout& layout) {
    std::vector<int> starts = layout.ranks().all_gather(2 * layout.first());
    starts.push_back(2 * layout.total_rows());
    std::vector<int> ghosts;
    for (int row = 2 * layout.rows(); row < 2 * layout.rows_with_ghosts(); ++row)
        ghosts.push_back(2 * layout.global_row(row / 2) + row % 2);
    return {layout.ranks(), layout.planes(), starts, ghosts};
}

linalg::Stencil paired_stencil(const Grid& grid) {
    const linalg::Stencil single = grid.stencil(linalg::StencilKind::sides_and_links);
    linalg::Stencil paired{linalg::StencilKind::paired, {}};
    for (int row = 0; row < 2 * grid.layout().rows(); ++row) {
        paired.places.push_back(single.places[row / 2]);
        for (auto& side : paired.sides.emplace_back(single.sides[row / 2]).sides.items)
            for (int* other : {&side.row, &side.beside[0], &side.beside[1]}) *other = 2 * *other + row % 2;
        linalg::LinkWeights& links = paired.links.emplace_back(single.links[row / 2]);
        links.ahead.row *= 2;
        links.behind.row *= 2;
        if (row % 2 == 0) continue;
        links.ahead.rising = std::sqrt(grid.metric(row / 2).link.volume);
        links.behind.rising = std::sqrt(grid.metric(row / 2).link_before.volume);
    }
    return paired;
}

/// A vanishes on the wall and on the core boundary, which conduct. This is their part of the Laplacian.
FLUMEN_INLINE double grounding(const GridView& grid, int cell) {
    double sum = 0;
    for (int s = 0; s < side::count; ++s) {
        const int face = grid.metric[cell].faces[s];
        if (!grid.is_boundary(face)) continue;
        const Boundary& boundary = grid.boundaries[face - grid.inner_faces];
        const double along = grid.faces[face].parallel_area;
        if (boundary.kind != beyond::closed)
            sum += larger(boundary.area - along * along / boundary.area, 0.0) / boundary.distance;
    }
    return sum;
}

}  // namespace

Induction::Induction(const Model& model, const Grid& grid)
    : grid_(grid),
      layout_(doubled(grid.layout())),
      coefficients_(2 * static_cast<std::size_t>(layout_.size_with_ghosts())),
      right_side_(layout_.size()),
      system_("potential", layout_, paired_stencil(grid), coefficients_.data(), model.solver("potential"),
              grid.mesh().planes > 1 ? 3 : 0) {
    coefficients_.assign_bytes(coefficients_.size(), 0);
    unknowns_.assign_bytes(layout_.size_with_ghosts(), 0);
    extra_field_.assign_bytes(grid.layout().size_with_ghosts(), 0);
}

void Induction::predict(const Stage& stage, const History& history) const {
    exec::for_each("induction.predict", grid_.layout().size_with_ghosts(), [=] FLUMEN_DEVICE(int i) {
        const auto value = [&](const Fields& state) { return state[field::vector_potential](i); };
        stage.star[field::vector_potential](i) = blend(history, history.extrapolation, value);
        stage.base[field::vector_potential](i) = blend(history, history.base, value);
    });
}

void Induction::solve(const Stage& stage, comm::ExactSums& sums) {
    const GridView& grid = stage.grid;
    const Values drive = stage.work[work::link_flux];
    const Values extra = extra_field();
    const Values cells{coefficients_.data()};
    const Values links{coefficients_.data() + layout_.size_with_ghosts()};
    for_each_plane("induction.coefficients", grid.cells_with_ghosts, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        if (!stage.physics.flutter) extra(place) = 0;
        cells(stage.grid.at(2 * cell, k)) = stage.cell_coefficient(place);
        cells(stage.grid.at(2 * cell + 1, k)) = stage.h / mu_0;
        links(stage.grid.at(2 * cell, k)) = stage.link_coefficient(place);
    });
    const Values own_mass = stage.work[work::image];
    assemble_potential(stage, own_mass, grid_, sums);

    const Values mass = system_.mass();
    const Values x{unknowns_.data()};
    const Values right_side{right_side_.data()};
    for_each_plane("induction.assemble", grid.cells, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const int first = stage.grid.at(2 * cell, k);
        const int second = stage.grid.at(2 * cell + 1, k);
        mass(first) = own_mass(place);
        right_side(first) = stage.work[work::right_side](place);
        x(first) = stage.star[field::potential](place);
        const CellMetric& metric = stage.grid.metric[cell];
        const Values base = stage.base[field::vector_potential];
        const double grounded = grounding(stage.grid, cell);
        double bent = grounded * base(place);  // minus its Laplacian, times the volume
        for (int s = 0; s < side::count; ++s)
            bent -= metric.outward[s] * stage.grid.gradient(stage.grid.faces[metric.faces[s]], k, base);
        // In a periodic box, what is uniform across the field is a free gauge. The second term fixes that.
        mass(second) = stage.h / mu_0 * grounded + 1e-10 * metric.volume * stage.link_coefficient(place);
        right_side(second) = metric.link.volume * stage.link_coefficient(place) * drive(place) - bent / mu_0;
        x(second) = (stage.star[field::vector_potential](place) - base(place)) / stage.h;
    });
    system_.solve(stage, x, right_side);
    layout_.exchange(x.data);
    for_each_plane("induction.update", grid.cells_with_ghosts, grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const int place = stage.grid.at(cell, k);
        const double a = x(stage.grid.at(2 * cell + 1, k));
        stage.next[field::potential](place) = x(stage.grid.at(2 * cell, k));
        stage.next[field::vector_potential](place) = stage.base[field::vector_potential](place) + stage.h * a;
        drive(place) -= a;
        extra(place) -= a;
    });
}

void Induction::heat_electrons(const Stage& stage) {
    const Values extra = extra_field();
    for_each_plane("induction.heat", stage.grid.cells_with_ghosts, stage.grid.planes,
                   [=] FLUMEN_DEVICE(int cell, int k) {
                       const int place = stage.grid.at(cell, k);
                       const double pressure = stage.grid.link_mean(cell, k, [&](int i) {
                           return stage.star[field::density](i) * stage.star[field::electron_temperature](i);
                       });
                       stage.work[work::link_heating](place) +=
                           stage.next[field::current](place) * extra(place) / (elementary_charge * pressure);
                   });
}

}  // namespace flumen::edge
