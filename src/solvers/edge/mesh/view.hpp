// One rank's part of the mesh, as kernels see it. All of it is the same in every plane.
#pragma once

#include <cstdint>

#include "linalg/planes/layout.hpp"
#include "solvers/edge/mesh/mesh.hpp"

namespace flumen::edge {

/// The coefficients of anomalous transport, in m^2/s, and the pinch's flux in m^3/s.
struct Transport {
    double particles = 0;
    double momentum = 0;
    double electron_heat = 0;
    double ion_heat = 0;
    double vorticity = 0;
    double pinch = 0;
};

/// Fluxes count from `cells[0]` to `cells[1]`. On a boundary they count outwards, and both are the cell inside.
struct Face {
    /// One cell's part of the perpendicular gradient times the area.
    struct Gradient {
        double across = 0;
        Vec<int, 2> beside{};
        Vec<double, 2> weights{};
    };

    Vec<int, 2> cells{};
    Vec<int, 2> far{};         // the next cells on, or the same where there is none
    Vec<double, 2> extends{};  // 1 where a sheath takes that cell's place, so that the slope goes on
    Vec<int, 2> farthest{};
    Vec<double, 2> is_whole{};  // 1 where that cell has two more on either side
    Vec<int, 2> nodes{};
    Vec<double, 2> area{};
    double parallel_area = 0;  // b . A
    double circulation = 0;    // of b / B along its toroidal edges: the ExB flux is -circulation (phi[1] - phi[0])
    double curvature = 0;      // curl(b / B) . A
    Vec<Gradient, 2> gradient{};
    Transport transport{};
};

/// What only a boundary face has.
struct Boundary {
    int kind = beyond::wall;
    double area = 0;
    double distance = 0;    // from the cell's centre
    double core_share = 0;  // of the whole core boundary, in all planes
    double recycling = 0;
    double exposed_area = 0;  // of the real wall
    double pump_area = 0;     // that, times one less the albedo
    double pump_share = 0;    // of its cell's
    double reflection = 0;    // the part of the ions that comes back fast
    double reflected_energy = 0;
    std::uint32_t segments = 0;  // a bit for each that it belongs to
};

/// The parallel gradient (Günter et al. 2005) lives between a cell, the next along the field, and the next plane:
///     rising (x[next][k + 1] - x[own][k]) + falling (x[next][k] - x[own][k + 1]).
struct Link {
    int other = 0;
    double rising = 0;
    double falling = 0;
    double volume = 0;  // zero for no link
};

struct CellMetric {
    double volume = 0;
    double field = 0;
    double toroidal_area = 0;     // b . A of the faces between planes
    double field_divergence = 0;  // the sum of b . A over the sides
    double finest_scale = 0;      // the largest eigenvalue of the perpendicular Laplacian, roughly
    double inverse_depth = 0;
    Point centre;
    double level = 0;
    double inside = 0;
    Vec<int, side::count> faces{};
    Vec<double, side::count> outward{};  // 1 or -1, for the faces' fluxes
    Vec<int, side::count> neighbours{};  // itself, where there is none
    Vec<double, side::count> inverse_distances{};
    Link link;         // to the next cell; its values are stored with this one
    Link link_before;  // the link of the cell before
};

/// What gives the flow in a cell as a vector, in the plane and then along the third axis.
struct FlowWeights {
    Vec<Vec<double, 2>, side::count> sides{};  // on each face's flux of volume
    Vec<double, 3> field{};                    // b
    Vec<double, 2> curvature{};
    double area = 0;  // of the cell
};

struct GridView {
    int planes = 1;
    int cells = 0;
    int cells_with_ghosts = 0;
    int inner_faces =
        0;  // then come the boundary's, one that nothing crosses, and one after each cell towards the next plane
    int boundary_faces = 0;
    int nodes = 0;
    int edge_cells = 0;
    double first_plane = 0;
    double plane_step = 0;
    double sheath_length = 0;
    const CellMetric* metric = nullptr;
    const FlowWeights* flow_weights = nullptr;
    const Face* faces = nullptr;
    const Boundary* boundaries = nullptr;
    const int* edge_cell = nullptr;  // those with a boundary face
    const int* node_starts = nullptr;
    const linalg::Weighted* node_cells = nullptr;  // none for a node of the core boundary

    FLUMEN_INLINE int at(int row, int k) const { return row * planes + k; }
    FLUMEN_INLINE int after(int k) const { return k + 1 == planes ? 0 : k + 1; }
    FLUMEN_INLINE int before(int k) const { return (k == 0 ? planes : k) - 1; }
    FLUMEN_INLINE int toroidal_face(int cell) const { return inner_faces + boundary_faces + 1 + cell; }
    FLUMEN_INLINE bool is_boundary(int face) const {
        return face >= inner_faces && face < inner_faces + boundary_faces;
    }

    // In these, `x(i)` is a quantity at the place `i` of a field.

    /// The flux out of a cell through its four sides, and through all six.
    template <class X>
    FLUMEN_INLINE double sideways_outflow(int cell, int k, const X& x) const {
        double sum = 0;
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s) sum += metric[cell].outward[s] * x(at(metric[cell].faces[s], k));
        return sum;
    }
    template <class X>
    FLUMEN_INLINE double outflow(int cell, int k, const X& x) const {
        return sideways_outflow(cell, k, x) + (x(at(toroidal_face(cell), k)) - x(at(toroidal_face(cell), before(k))));
    }

    /// The perpendicular gradient times the area, with a coefficient for each of the two cells.
    template <class X>
    FLUMEN_INLINE double gradient(const Face& face, int k, const X& x, double first = 1, double second = 1) const {
        const double values[2] = {x(at(face.cells[0], k)), x(at(face.cells[1], k))};
        const auto part = [&](int n) {
            const Face::Gradient& g = face.gradient[n];
            return g.across * (values[1] - values[0]) + g.weights[0] * (x(at(g.beside[0], k)) - values[n]) +
                   g.weights[1] * (x(at(g.beside[1], k)) - values[n]);
        };
        return first * part(0) + second * part(1);
    }

    template <class X>
    FLUMEN_INLINE double parallel_gradient(int cell, int k, const X& x) const {
        const Link& link = metric[cell].link;
        return link.rising * (x(at(link.other, after(k))) - x(at(cell, k))) +
               link.falling * (x(at(link.other, k)) - x(at(cell, after(k))));
    }
    template <class X>
    FLUMEN_INLINE double link_mean(int cell, int k, const X& x) const {
        const int other = metric[cell].link.other;
        return 0.25 * ((x(at(cell, k)) + x(at(other, k))) + (x(at(cell, after(k))) + x(at(other, after(k)))));
    }
    /// What flows out of a cell, for a flux density `x` on the links: minus the transpose of the gradient.
    template <class X>
    FLUMEN_INLINE double parallel_outflow(int cell, int k, const X& x) const {
        const Link& own = metric[cell].link;
        const Link& last = metric[cell].link_before;
        return own.volume * (own.rising * x(at(cell, k)) + own.falling * x(at(cell, before(k)))) -
               last.volume * (last.rising * x(at(last.other, before(k))) + last.falling * x(at(last.other, k)));
    }
    template <class X>
    FLUMEN_INLINE double least_on_links(int cell, int k, const X& x) const {
        const int last = metric[cell].link_before.other;
        return smaller(smaller(x(at(cell, k)), x(at(cell, before(k)))),
                       smaller(x(at(last, k)), x(at(last, before(k)))));
    }
    /// A cell's share of the volume integral of a quantity on the links.
    template <class X>
    FLUMEN_INLINE double link_share(int cell, int k, const X& x) const {
        const Link& last = metric[cell].link_before;
        return 0.25 * (metric[cell].link.volume * (x(at(cell, k)) + x(at(cell, before(k)))) +
                       last.volume * (x(at(last.other, k)) + x(at(last.other, before(k)))));
    }
};

}  // namespace flumen::edge
