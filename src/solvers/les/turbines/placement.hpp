// Where the turbines of a group stand, and which cells their forces reach.
#pragma once

#include <cmath>
#include <optional>
#include <set>

#include "config/case.hpp"
#include "config/table.hpp"
#include "solvers/les/mesh/storage.hpp"

namespace flumen::les {

inline constexpr std::size_t most_turbines = 10000;

/// The keys that place a group of turbines. `height` says what their z is.
std::vector<config::Key> placement_keys(const std::string& table, const std::string& unit, const std::string& height);

struct Placement {
    std::vector<std::string> names;
    std::vector<Real3> positions;
    std::optional<config::Table> file;

    /// A key's value for each turbine: its column in the file, a value for each, or one for all.
    std::vector<double> numbers(const config::Section& group, const std::string& key) const;
    std::vector<config::Formula> formulas(const config::Section& group, const std::string& key) const;
};

/// `box` is the size of the domain, in the group's unit of length. Adds the names to `taken`.
Placement read_placement(const config::Section& group, Real3 box, std::set<std::string>& taken);

/// A sphere outside which a turbine neither samples nor pushes.
struct Reach {
    Real3 centre;
    double radius;

    Range cells(const Grid& grid) const;
    /// Refuses a turbine that would meet itself round the periodic box, or lies above it.
    void require_room(const Grid& grid, const config::Section& group, const std::string& key,
                      const std::string& name) const;
};

/// From `centre` to a point, the short way round.
FLUMEN_INLINE Real3 offset_from(const Grid& grid, const Real3& centre, double x, double y, double z) {
    const double along = x - centre[0], across = y - centre[1];
    return {along - grid.lx * std::rint(along / grid.lx), across - grid.ly * std::rint(across / grid.ly),
            z - centre[2]};
}

/// The columns of cells that any turbine reaches, each with its list of turbines. A thread for each cell then adds up
/// overlapping forces in a fixed order.
class Footprint {
public:
    struct Column {
        int i, j;
        int first, end;  // in `turbines()`
    };

    void build(const Grid& grid, const std::vector<Reach>& reaches);
    const exec::Array<Column>& columns() const { return columns_; }
    const int* turbines() const { return turbines_.data(); }

private:
    exec::Array<Column> columns_;
    exec::Array<int> turbines_;
};

/// What the turbines work on. The three fields first hold u, v and w at the centres, then the forces, z on faces.
struct RotorZone {
    Grid grid;
    Range planes;  // this rank's own
    Vec<Sites, 3> fields;
};

}  // namespace flumen::les
