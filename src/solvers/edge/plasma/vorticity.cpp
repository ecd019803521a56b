// The explicit terms of the current balance. With w the polarisation, whose divergence is the vorticity, the flow v
// carries div(v w): that is v div(w), and the stretching (w . grad) v.
#include "linalg/planes/for_each_plane.hpp"
#include "solvers/edge/plasma/reconstruction.hpp"
#include "solvers/edge/plasma/terms.hpp"

namespace flumen::edge {
namespace {

using linalg::for_each_plane;

/// w . A, less the part of the ions' pressure.
FLUMEN_INLINE double field_polarisation(const Stage& stage, const Face& face, int k, Values potential) {
    const auto permittivity = [&](int n) {
        return stage.physics.permittivity(stage.mass_density(stage.grid.at(face.cells[n], k)),
                                          stage.grid.metric[face.cells[n]].field);
    };
    return stage.grid.gradient(face, k, potential, permittivity(0), permittivity(1));
}

void find_side_currents(const Stage& stage) {
    for_each_plane("vorticity.currents", stage.grid.inner_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const GridView& grid = stage.grid;
        const Face& face = grid.faces[f];
        const int place = grid.at(f, k);
        const auto pressure = [&](int n) { return stage.star.primitives(grid.at(face.cells[n], k)).pressure(); };
        stage.flux[flux::current](place) =
            elementary_charge * (pressure(0) + pressure(1)) / 2 * stage.physics.drifts * face.curvature;
        const auto ion_pressure = [&](int i) { return stage.mass_density(i) * stage.mass_temperature(i); };
        const auto weight = [&](int n) {
            return elementary_charge * stage.physics.mass /
                   (grid.metric[face.cells[n]].field * grid.metric[face.cells[n]].field);
        };
        const double of_pressure = grid.gradient(face, k, ion_pressure, weight(0), weight(1));
        stage.flux[flux::pressure_gradient](place) = of_pressure;
        stage.flux[flux::polarisation](place) =
            of_pressure + field_polarisation(stage, face, k, stage.star[field::potential]);
    });
}

/// Sets work::stretching, as div(w v) - v div(w). The flow in a cell comes from its sides' fluxes (Perot 2000).
void find_stretching(const Stage& stage, const linalg::PlaneLayout& layout) {
    const auto exchange = [&](int first) { layout.exchange({stage.work[first].data, stage.work.view.stride, 3}); };
    for_each_plane("vorticity.flow", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const FlowWeights& weights = grid.flow_weights[cell];
        const int place = grid.at(cell, k);
        FLUMEN_UNROLL
        for (int axis = 0; axis < 2; ++axis) {
            double flow = weights.field[axis] * stage.star[field::velocity](place) +
                          stage.physics.drifts * weights.curvature[axis] * stage.star[field::ion_temperature](place);
            FLUMEN_UNROLL
            for (int s = 0; s < side::count; ++s)
                flow += weights.sides[s][axis] * stage.flux[flux::exb](grid.at(grid.metric[cell].faces[s], k));
            stage.work[work::flow + axis](place) = flow;
        }
        stage.work[work::flow + 2](place) = weights.field[2] * stage.star[field::velocity](place);
    });
    exchange(work::flow);
    for_each_plane("vorticity.stretch", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        double sums[3] = {};
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s) {
            const double leaving = metric.outward[s] * stage.flux[flux::polarisation](grid.at(metric.faces[s], k));
            // Drifts mean nothing at a shear above the gyrofrequency, where this term would blow up in a finite time.
            const double most = metric.field / (stage.physics.mass * metric.inverse_distances[s]);
            FLUMEN_UNROLL
            for (int axis = 0; axis < 3; ++axis) {
                const Values flow = stage.work[work::flow + axis];
                const double step = flow(grid.at(metric.neighbours[s], k)) - flow(grid.at(cell, k));
                sums[axis] += leaving * larger(-most, smaller(step, most));
            }
        }
        FLUMEN_UNROLL
        for (int axis = 0; axis < 3; ++axis)
            stage.work[work::stretching + axis](grid.at(cell, k)) = sums[axis] * (0.5 / metric.volume);
    });
    exchange(work::stretching);
}

/// The vorticity rides on the ions' flux, upwind.
template <int order>
FLUMEN_INLINE double carry(const Stage& stage, Line<order> line, double volume_flux) {
    const Values vorticity = stage.star[field::vorticity];
    line.extends = {};
    const auto from = [&](int n) {
        const double near = vorticity(line.places[n][0]);
        return near + line.step(vorticity, n, 10 * near);
    };
    return larger(volume_flux, 0.0) * from(0) + smaller(volume_flux, 0.0) * from(1);
}

template <int order>
void find_vorticity_fluxes(const Stage& stage) {
    const double stretches = stage.physics.stretching ? 1 : 0;
    for_each_plane("vorticity.sides", stage.grid.inner_faces, stage.grid.planes, [=] FLUMEN_DEVICE(int f, int k) {
        const GridView& grid = stage.grid;
        const Face& face = grid.faces[f];
        const Line<order> line(grid, face, k);
        const auto mean = [&](Values x) { return (x(line.places[0][0]) + x(line.places[1][0])) / 2; };
        const double volume_flux = stage.flux[flux::exb](grid.at(f, k)) +
                                   mean(stage.star[field::velocity]) * face.parallel_area +
                                   mean(stage.star[field::ion_temperature]) * stage.physics.drifts * face.curvature;
        const double diffusing = -face.transport.vorticity * grid.gradient(face, k, stage.star[field::vorticity]);
        stage.flux[flux::diffusing_charge](grid.at(f, k)) = diffusing;
        stage.flux[flux::vorticity](grid.at(f, k)) =
            carry(stage, line, volume_flux) +
            stretches * (face.area[0] * mean(stage.work[work::stretching]) +
                         face.area[1] * mean(stage.work[work::stretching + 1])) +
            diffusing;
    });
    if (stage.grid.planes == 1) return;
    for_each_plane("vorticity.planes", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const Line<order> line(grid, cell, k);
        const auto mean = [&](Values x) { return (x(line.places[0][0]) + x(line.places[1][0])) / 2; };
        stage.flux[flux::vorticity](grid.at(grid.toroidal_face(cell), k)) =
            carry(stage, line, mean(stage.star[field::velocity]) * grid.metric[cell].toroidal_area) +
            stretches * grid.flow_weights[cell].area * mean(stage.work[work::stretching + 2]);
    });
}

}  // namespace

void find_current_fluxes(const Stage& stage, const linalg::PlaneLayout& layout) {
    find_side_currents(stage);
    if (stage.physics.stretching) find_stretching(stage, layout);
    stage.physics.weno == 5 ? find_vorticity_fluxes<5>(stage) : find_vorticity_fluxes<3>(stage);
}

// From its definition, and not from the current balance, in which the conductivity would magnify the solve's residual.
void find_vorticity(const Stage& stage) {
    for_each_plane("vorticity.find", stage.grid.cells, stage.grid.planes, [=] FLUMEN_DEVICE(int cell, int k) {
        const GridView& grid = stage.grid;
        const CellMetric& metric = grid.metric[cell];
        double sum = grid.sideways_outflow(cell, k, stage.flux[flux::pressure_gradient]);
        FLUMEN_UNROLL
        for (int s = 0; s < side::count; ++s)
            sum += metric.outward[s] *
                   field_polarisation(stage, grid.faces[metric.faces[s]], k, stage.next[field::potential]);
        stage.next[field::vorticity](grid.at(cell, k)) = sum / metric.volume;
    });
}

}  // namespace flumen::edge
