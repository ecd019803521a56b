// The mesh within a checkpoint. Each array has the rows of all planes, one plane after another; alike planes share one.
#include "solvers/gk/mesh/mesh.hpp"

namespace flumen::gk {
namespace {

/// The arrays of a group have as many rows each.
enum Group : int { points, actives, cells, levels, groups };

/// Calls `visit(name, columns, group, member, a number of the member's type)`.
template <class Visit>
void each_array(const Visit& visit) {
    const auto of_plane = [](auto member) { return [member](auto& plane) -> auto& { return plane.*member; }; };
    const auto of_levels = [](auto member) {
        return [member](auto& plane) -> auto& { return plane.hierarchy.*member; };
    };
    visit("mesh/sites", "i, j", points, of_plane(&Plane::sites), 0);
    visit("mesh/kinds", "0 active, 1 ghost, 2 target, 3 image", points, of_plane(&Plane::kinds), 0);
    visit("mesh/blocks", "radial block", points, of_plane(&Plane::blocks), 0);
    visit("mesh/places", "x, y, r (L0), theta, psi, rho, inside, B, largest B (B0)", points, of_plane(&Plane::places),
          0.0);
    visit("mesh/metrics", "B, twist, bx, by, bracket, curl b (3), grad B (3), radius", points,
          of_plane(&Plane::metrics), 0.0);
    visit("mesh/sources", "point", points, of_plane(&Plane::sources), 0);
    visit("mesh/depths", "cells", points, of_plane(&Plane::depths), 0);
    visit("mesh/rows", "points 2 and 1 below, 1 and 2 above", points, of_plane(&Plane::rows), 0);
    visit("mesh/landings", "x (4), y (4) in cells, length (4) in L0", points, of_plane(&Plane::landings), 0.0);
    visit("mesh/landing_rows", "points", points, of_plane(&Plane::landing_rows), 0);
    visit("mesh/outlets", "bits: in the plane, and at each landing", points, of_plane(&Plane::outlets), 0);
    visit("mesh/active", "point", actives, of_plane(&Plane::active), 0);
    visit("multigrid/starts", "cells before each level", levels, of_levels(&Hierarchy::starts), 0);
    visit("multigrid/sites", "i, j", cells, of_levels(&Hierarchy::sites), 0);
    visit("multigrid/neighbours", "cells left, right, below, above", cells, of_levels(&Hierarchy::neighbours), 0);
    visit("multigrid/parents", "cell", cells, of_levels(&Hierarchy::parents), 0);
}

using Counts = std::array<int, groups>;

template <class Number, class Row>
std::size_t width_of(const std::vector<Row>&) {
    constexpr std::size_t bytes = sizeof(Row);
    return bytes / sizeof(Number);
}

Counts counts_of(const Plane& plane) {
    return {plane.size(), static_cast<int>(plane.active.size()), static_cast<int>(plane.hierarchy.sites.size()),
            static_cast<int>(plane.hierarchy.starts.size())};
}

}  // namespace

void Mesh::save(io::CheckpointWriter& checkpoint) const {
    const comm::Communicator& ranks = split_.ranks();
    const bool writes = geometry_.is_symmetric ? ranks.is_root() : split_.leads_planes();
    const std::span<const Plane> own(planes_.data(), writes ? planes_.size() : 0);
    const auto write = [&]<class Row, class Number>(const char* name, const char* columns, const std::vector<Row>& rows,
                                                    Number) {
        const auto box = io::Box::rows(ranks.sum(std::ssize(rows)), ranks.sum_before(std::ssize(rows)), rows.size(),
                                       width_of<Number>(rows));
        checkpoint.write(name, columns, box, reinterpret_cast<const Number*>(rows.data()));
    };
    std::vector<Counts> counts;
    for (const Plane& plane : own) counts.push_back(counts_of(plane));
    write("mesh/counts", "points, active points, multigrid cells, levels + 1", counts, 0);
    each_array([&](const char* name, const char* columns, Group, const auto& member, auto number) {
        std::remove_cvref_t<decltype(member(own.front()))> rows;
        for (const Plane& plane : own) rows.insert(rows.end(), member(plane).begin(), member(plane).end());
        write(name, columns, rows, number);
    });
}

void Mesh::read(const io::CheckpointReader& checkpoint) {
    const Range own = geometry_.is_symmetric ? Range{0, 1} : split_.own(axis::plane);
    std::vector<Counts> counts(own.end());
    checkpoint.read("mesh/counts", io::Box::rows(0, 0, counts.size(), groups), counts.front().data());
    planes_.resize(own.count);
    each_array([&]<class Number>(const char* name, const char*, Group group, const auto& member, Number) {
        std::size_t first = 0;
        for (int k = 0; k < own.end(); first += counts[k++][group]) {
            if (k < own.first) continue;
            auto& rows = member(planes_[k - own.first]);
            rows.resize(counts[k][group]);
            checkpoint.read(name, io::Box::rows(0, first, rows.size(), width_of<Number>(rows)),
                            reinterpret_cast<Number*>(rows.data()));
        }
    });
}

}  // namespace flumen::gk
