#include "solvers/les/output/measures.hpp"

#include "exec/for_each.hpp"
#include "solvers/les/mesh/mesh_keys.hpp"
#include "solvers/les/momentum/projection.hpp"

namespace flumen::les {
namespace detail {

/// The weight of plane k, of the centres or the faces, at height z.
FLUMEN_INLINE double plane_weight(const Grid& grid, bool on_faces, double z, int k) {
    const double place =
        larger(0.0, smaller<double>(on_faces ? grid.nz : grid.nz - 1, z / grid.dz - (on_faces ? 0 : 0.5)));
    return larger(0.0, 1 - std::fabs(place - k));
}

/// Of three planes in a row, among which are all that have a weight.
FLUMEN_INLINE int first_plane(const Grid& grid, double z) { return static_cast<int>(z / grid.dz) - 1; }

enum ProbeField : std::uint8_t { u, v, w, pressure, temperature, eddy_viscosity, coefficient, probe_field_count };

}  // namespace detail

void Measures::add_probe(const config::Section& probe) {
    const Real3 at = read_point(probe, "at"), size{flow_.grid.lx, flow_.grid.ly, flow_.grid.lz};
    for (int axis = 0; axis < 3; ++axis)
        if (at[axis] < 0 || at[axis] > size[axis])
            probe.refuse("at", fmt::format("lies outside the box, which reaches from 0 to {} along {}", size[axis],
                                           "xyz"[axis]));
    probes_.push_back(at);
}

std::vector<exec::FieldInfo> Measures::probe_fields() const {
    std::vector<exec::FieldInfo> fields{{"u", flow_.unit("m/s")},
                                        {"v", flow_.unit("m/s")},
                                        {"w", flow_.unit("m/s")},
                                        {"pressure", flow_.unit("m2/s2")}};
    if (flow_.heat.is_on) fields.push_back({"temperature", flow_.unit("K")});
    if (flow_.has_eddy_viscosity) fields.insert(fields.end(), {{"eddy_viscosity", flow_.unit("m2/s")}, {"cs2", "1"}});
    return fields;
}

BoxMeans Measures::box_means(const comm::Communicator& ranks) {
    const Grid grid = flow_.grid;
    const Divergence divergence(flow_);
    const Modes theta = flow_.modes(flow_.temperature);
    const Sites bottom = flow_.sites(walls_.bottom.means()), top = flow_.sites(walls_.top.means());
    const comm::ExactSumView sums = sums_.start(16);
    const Sites drag = flow_.sites(flow_.solids.drag), advected = flow_.sites(flow_.solids.advected);
    const Range solid_planes = flow_.solids.planes;
    exec::for_each_tile("series.box", grid.slab.count(), [=] FLUMEN_DEVICE(const exec::Team& team) {
        const int k = grid.slab.first + team.tile;
        const Modes &u = divergence.u, &v = divergence.v, &w = divergence.w;
        double energy = 0, squares = 0;
        for (int row = 0; row < grid.ny; ++row)
            team.for_each(grid.nx / 2, [&](int column) {
                const Mode mode = mode_at(grid, row, column);
                const int n = mode.index;
                const Complex w_centre = 0.5 * (w(k, n) + w(k + 1, n)), source = divergence(k, mode);
                const double copies = column == 0 ? 1 : 2;
                energy += copies / 2 * (dot(u(k, n), u(k, n)) + dot(v(k, n), v(k, n)) + dot(w_centre, w_centre));
                squares += copies * dot(source, source);
            });
        team.merge_sum(energy, [&](double part) { sums.add(0, part, k); });
        team.merge_sum(squares, [&](double part) { sums.add(1, part, k); });
        if (!team.is_leader()) return;
        sums.add(2, u(k, 0).re, k);
        sums.add(3, v(k, 0).re, k);
        if (theta.data != nullptr) sums.add(4, theta(k, 0).re, k);
        for (int n = 0; n < 3; ++n) {
            if (k == 0) sums.add(5 + n, bottom(0, n), k);
            if (solid_planes.holds(k)) sums.add(11 + n, grid.dz * drag(k, n), k);
            if (advected.data != nullptr && n < 2) sums.add(14 + n, grid.dz * advected(k, n), k);
            if (k == grid.nz - 1) sums.add(8 + n, top(grid.nz, n), k);
        }
    });
    const auto total = sums_.finish(ranks);
    return {total[0] / grid.nz,
            std::sqrt(total[1] / grid.nz),
            total[2] / grid.nz,
            total[3] / grid.nz,
            total[4] / grid.nz,
            {total[5], total[6], total[7]},
            {total[8], total[9], total[10]},
            {total[11], total[12], total[13]},
            {total[14], total[15]}};
}

std::vector<double> Measures::probe_values(const comm::Communicator& ranks) {
    using namespace detail;
    if (probes_.empty()) return {};
    if (device_probes_.size() == 0) device_probes_.upload(probes_);
    const Grid grid = flow_.grid;
    const Real3* probes = device_probes_.data();
    const Vec<Modes, eddy_viscosity> modes{flow_.modes(flow_.u), flow_.modes(flow_.v), flow_.modes(flow_.w),
                                           flow_.modes(flow_.pressure), flow_.modes(flow_.temperature)};
    const Vec<Sites, 2> sites{flow_.sites(flow_.eddy_viscosity), flow_.sites(flow_.coefficient)};
    const comm::ExactSumView sums = sums_.start(device_probes_.count() * probe_field_count);

    exec::for_each_tile(
        "series.probes", device_probes_.count() * probe_field_count * 3, [=] FLUMEN_DEVICE(const exec::Team& team) {
            const int sum = team.tile / 3, field = sum % probe_field_count;
            const Real3 at = probes[sum / probe_field_count];
            const int k = first_plane(grid, at[2]) + team.tile % 3;
            const double weight = plane_weight(grid, field == w || field >= eddy_viscosity, at[2], k);
            if (weight == 0 || !grid.own_planes().holds(k)) return;
            double value = 0;
            if (field < eddy_viscosity && modes[field].data != nullptr) {
                const Complex turn{std::cos(grid.ky_step * at[1]), std::sin(grid.ky_step * at[1])};
                team.for_each(grid.nx / 2, [&](int column) {
                    // Horner's rule, from the highest ky down and from the lowest up.
                    Complex upper{}, lower{};
                    for (int ky = grid.ny / 2 - 1; ky > 0; --ky) {
                        upper = turn * (upper + modes[field](k, ky * grid.width() + column));
                        lower = conjugate(turn) * (lower + modes[field](k, (grid.ny - ky) * grid.width() + column));
                    }
                    const double phase = column * grid.kx_step * at[0];
                    value += (column == 0 ? 1 : 2) *
                             dot(upper + lower + modes[field](k, column), {std::cos(phase), -std::sin(phase)});
                });
            } else if (field >= eddy_viscosity && sites[0].data != nullptr) {
                const double x = at[0] / grid.dx, y = at[1] / grid.dy;
                team.for_each(4, [&](int corner) {
                    const int i = static_cast<int>(x) + corner % 2, j = static_cast<int>(y) + corner / 2;
                    value += (1 - std::fabs(x - i)) * (1 - std::fabs(y - j)) *
                             sites[field - eddy_viscosity](k, grid.site(i % grid.nx, j % grid.ny));
                });
            }
            team.merge_sum(weight * value, [&](double part) { sums.add(sum, part, k); });
        });

    const auto totals = sums_.finish(ranks);
    std::vector<double> values;
    for (const double* probe = totals.data(); probe < totals.data() + totals.size(); probe += probe_field_count) {
        values.insert(values.end(),
                      {probe[u], probe[v], probe[w],
                       probe[pressure] - (probe[u] * probe[u] + probe[v] * probe[v] + probe[w] * probe[w]) / 2});
        if (flow_.heat.is_on) values.push_back(probe[temperature]);
        if (flow_.has_eddy_viscosity) values.insert(values.end(), {probe[eddy_viscosity], probe[coefficient]});
    }
    return values;
}

double Measures::wind_angle(const comm::Communicator& ranks, double height) const {
    const Grid& grid = flow_.grid;
    // Only a plane's owner gives a number above minus infinity, so the largest over the ranks is that number.
    std::array<double, 6> parts{};
    for (int n = 0; n < 6; ++n) {
        const int k = detail::first_plane(grid, height) + n / 2;
        const double weight = detail::plane_weight(grid, false, height, k);
        parts[n] = weight > 0 ? -exec::infinity : 0;
        if (weight == 0 || !grid.slab.holds(k)) continue;
        exec::download(&parts[n], &flow_.modes(n % 2 == 0 ? flow_.u : flow_.v)(k, 0), sizeof(double));
        parts[n] *= weight;
    }
    ranks.max_each(parts);
    return std::atan2(parts[1] + parts[3] + parts[5], parts[0] + parts[2] + parts[4]);
}

}  // namespace flumen::les
