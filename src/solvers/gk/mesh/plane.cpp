#include "solvers/gk/mesh/plane.hpp"

#include <algorithm>
#include <tuple>

#include "comm/shares.hpp"
#include "config/error.hpp"
#include "solvers/gk/mesh/field_line.hpp"

namespace flumen::gk {
namespace {

std::vector<int> in_sweep_order(const Geometry& geometry, const Plane& plane, double z) {
    constexpr Int2 tile{8, 4};
    constexpr double band_cells = 24;
    const bool is_round = geometry.surfaces < geometry.lattice.cells[0];  // else they are a slab's columns
    std::vector<std::tuple<double, double, int, int, int>> keys;
    Int2 corner{-1, -1};
    Place middle;
    for (int point = 0; point < plane.size(); ++point) {
        if (plane.kinds[point] != kind::active) continue;
        const Int2 own{plane.sites[point][0] / tile[0] * tile[0], plane.sites[point][1] / tile[1] * tile[1]};
        if (own[0] != corner[0] || own[1] != corner[1]) {
            corner = own;
            middle = geometry.place(geometry.lattice.at({own[0] + tile[0] / 2, own[1] + tile[1] / 2}), z);
        }
        const double band =
            std::floor(middle.rho * geometry.surfaces / (geometry.outer_rho - geometry.inner_rho) / band_cells);
        keys.emplace_back(std::isfinite(band) ? band : 0, is_round ? middle.theta : middle.y, own[1], own[0], point);
    }
    std::ranges::sort(keys);
    std::vector<int> order;
    order.reserve(keys.size());
    for (const auto& key : keys) order.push_back(std::get<4>(key));
    return order;
}

/// Spreads from the points of `front` to the others that `visit(from, to)` accepts, nearest first.
template <class Visit>
void flood(const Lattice& lattice, const Layout& layout, std::vector<int> front, const Visit& visit) {
    for (std::size_t n = 0; n < front.size(); ++n)
        for (const Int2 step : {Int2{-1, 0}, {1, 0}, {0, -1}, {0, 1}}) {
            const Int2 site = layout.sites[front[n]];
            const int to =
                layout.number(lattice.wrapped({site[0] + step[0], site[1] + step[1]}), layout.blocks[front[n]]);
            if (to >= 0 && visit(front[n], layout.original(to))) front.push_back(layout.original(to));
        }
}

void find_depths_and_sources(const Lattice& lattice, const Layout& layout, Plane& plane) {
    std::vector<int> outside;
    plane.sources.assign(plane.size(), -1);
    for (int point = 0; point < plane.size(); ++point)
        if (plane.kinds[point] == kind::active || plane.kinds[point] == kind::image)
            plane.sources[point] = layout.original(point);
        else
            outside.push_back(point);
    std::vector<int> inside = plane.active;  // with the images of other blocks, which may be all that a ghost touches
    for (int point = 0; point < plane.size(); ++point)
        if (plane.kinds[point] == kind::image && plane.blocks[plane.sources[point]] != plane.blocks[point])
            inside.push_back(point);
    flood(lattice, layout, inside, [&](int from, int to) {
        if (plane.sources[to] >= 0) return false;
        plane.sources[to] = plane.sources[from];
        return true;
    });
    plane.depths.assign(plane.size(), 0);
    flood(lattice, layout, outside, [&](int from, int to) {
        if (plane.kinds[to] != kind::active || plane.depths[to] > 0) return false;
        plane.depths[to] = plane.depths[from] + 1;
        return true;
    });
}

/// Finds sixteen points around `at`, in cells. If some are not kept, the nearest whole block will do.
bool find_stencil(const Lattice& lattice, const Layout& layout, int block, Point at, Int4& rows, double& x, double& y) {
    const Int2 cell{static_cast<int>(std::floor(at.r)), static_cast<int>(std::floor(at.z))};
    double best = HUGE_VAL;
    for (const int up : {0, -1, 1})
        for (const int right : {0, -1, 1}) {
            const Point offset{at.r - cell[0] - right, at.z - cell[1] - up};
            const double distance = length(offset - Point{0.5, 0.5});
            if (distance >= best) continue;
            const Int2 site = lattice.wrapped({cell[0] + right, cell[1] + up});
            Int4 found{};
            bool is_whole = true;
            for (int row = 0; row < 4; ++row) {
                found[row] = layout.number({site[0] - 1, site[1] - 1 + row}, block);
                is_whole &= found[row] >= 0 && layout.number({site[0] + 2, site[1] - 1 + row}, block) == found[row] + 3;
            }
            if (is_whole) std::tie(best, rows, x, y) = std::tuple(distance, found, offset.r, offset.z);
        }
    return best < HUGE_VAL;
}

/// Fills in the other ranks' shares.
template <class T>
void gather(std::vector<T>& values, const comm::Communicator& sharers) {
    if (sharers.size() == 1) return;
    const comm::Shares shares{static_cast<int>(values.size()), sharers.size()};
    std::vector<int> firsts(sharers.size());
    std::vector<int> counts(sharers.size());
    for (int rank = 0; rank < sharers.size(); ++rank) {
        firsts[rank] = shares.first(rank);
        counts[rank] = shares.count(rank);
    }
    MPI_Datatype item = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(sizeof(T), MPI_BYTE, &item);
    MPI_Type_commit(&item);
    MPI_Allgatherv(MPI_IN_PLACE, 0, item, values.data(), counts.data(), firsts.data(), item, sharers.handle());
    MPI_Type_free(&item);
}

}  // namespace

Plane Plane::build(const Geometry& geometry, const Layout& layout, double z) {
    Plane plane;
    plane.sites = layout.sites;
    plane.kinds = layout.kinds;
    plane.blocks = layout.blocks;
    const int size = plane.size();
    plane.places.resize(size);
    plane.metrics.resize(size);
    plane.rows.resize(size);
#pragma omp parallel for
    for (int point = 0; point < size; ++point) {
        const Int2 site = plane.sites[point];
        const Point at = geometry.lattice.at(geometry.lattice.wrapped(site));
        plane.places[point] = geometry.place(at, z);
        plane.metrics[point] = geometry.metric(at, z);
        for (int n = 0; n < 4; ++n)
            plane.rows[point][n] = layout.number({site[0], site[1] + plane_offset(n)}, plane.blocks[point]);
    }
    for (int point = 0; point < size; ++point)
        if (const Metric& metric = plane.metrics[point];
            !std::isfinite(metric.twist + metric.bracket + plane.places[point].psi))
            throw InputError("the magnetic field is zero, not finite or lies in the plane at {}",
                             geometry.describe(geometry.lattice.at(plane.sites[point]), z));
    plane.active = in_sweep_order(geometry, plane, z);
    if (plane.active.empty()) throw InputError("no point lies in the plasma in the plane at {:.4g}", z);
    find_depths_and_sources(geometry.lattice, layout, plane);
    std::vector<Int2> active_sites;
    active_sites.reserve(plane.active.size());
    for (const int point : plane.active) active_sites.push_back(plane.sites[point]);
    plane.hierarchy = Hierarchy::build(geometry.lattice, std::move(active_sites));
    return plane;
}

void Plane::add_maps(const Geometry& geometry, double z, const std::array<const Layout*, 4>& around,
                     const comm::Communicator& sharers) {
    const Lattice& lattice = geometry.lattice;
    landings.assign(size(), {});
    landing_rows.assign(size(), {});
    const comm::Shares shares{size(), sharers.size()};
    const int last = shares.first(sharers.rank() + 1);
    int lost = -1;
#pragma omp parallel for schedule(dynamic, 64) reduction(max : lost)
    for (int point = shares.first(sharers.rank()); point < last; ++point) {
        if (kinds[point] != kind::active) continue;
        for (const auto& outwards : {std::array{1, 0}, {2, 3}}) {
            FieldLine line(geometry, lattice.at(sites[point]), z);
            for (const int n : outwards) {
                const bool arrived = line.advance_to(z + plane_offset(n) * geometry.plane_step());
                const Point from_origin = line.at() - lattice.origin;
                landings[point].length[n] = line.length();
                if (!arrived || !find_stencil(lattice, *around[n], blocks[point],
                                              {from_origin.r / lattice.spacing.r, from_origin.z / lattice.spacing.z},
                                              landing_rows[point][n], landings[point].x[n], landings[point].y[n]))
                    lost = std::max(lost, point);
            }
        }
    }
    gather(landings, sharers);
    gather(landing_rows, sharers);
    lost = static_cast<int>(sharers.max(lost));
    if (lost >= 0)
        throw InputError(
            "the field line through {} cannot be followed to the next planes: it leaves the mesh, or the field turns "
            "into the plane. A finer mesh may resolve the region there.",
            geometry.describe(lattice.at(sites[lost]), z));

    outlets.assign(size(), {});
    for (const int point : active) {
        const auto stencil = plane_stencil(point, rows[point]);
        for (int n = 0; n < plane_stencil_size; ++n)
            if (kinds[kinds[stencil[n]] == kind::image ? sources[stencil[n]] : stencil[n]] != kind::active)
                outlets[point].in_plane |= 1 << n;
        for (int n = 0; n < 4; ++n)
            for (int entry = 0; entry < 16; ++entry) {
                const int landed = around[n]->original(landing_rows[point][n][entry / 4] + entry % 4);
                if (around[n]->kinds[landed] != kind::active) outlets[point].at_landings[n] |= 1 << entry;
            }
    }
}

}  // namespace flumen::gk
