// A magnetic field, the region that holds plasma, and the Cartesian lattice that each plane is cut from.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "config/case.hpp"
#include "solvers/gk/mesh/point.hpp"
#include "tokamak/polygon.hpp"

namespace flumen::gk {

using tokamak::Point;

struct Lattice {
    Point origin;  // site (0, 0)
    Point spacing;
    Int2 cells{};
    Vec<bool, 2> is_periodic{};

    Point at(Int2 site) const { return {origin.r + site[0] * spacing.r, origin.z + site[1] * spacing.z}; }
    Int2 wrapped(Int2 site) const {
        for (int axis = 0; axis < 2; ++axis)
            if (is_periodic[axis]) site[axis] = (site[axis] % cells[axis] + cells[axis]) % cells[axis];
        return site;
    }
};

class Geometry {
public:
    static std::vector<config::Key> keys();
    static std::unique_ptr<Geometry> read(config::Case& settings);
    virtual ~Geometry() = default;

    /// Along x, y and z.
    virtual Real3 field(Point at, double z) const = 0;
    /// Between the limits in flux, widened by `margin`.
    virtual bool is_in_band(Point at, double z, double margin = 0) const = 0;
    virtual bool is_in_wall(Point) const { return true; }
    bool contains(Point at, double z) const { return is_in_wall(at) && is_in_band(at, z); }

    /// The magnetic axis, or the middle of a slab.
    virtual Point axis_at(double) const { return axis; }
    int blocks() const { return static_cast<int>(block_borders.size()) + 1; }
    int block_of(double rho) const {
        return static_cast<int>(std::ranges::upper_bound(block_borders, rho) - block_borders.begin());
    }
    int block_at(Point at, double z) const { return blocks() > 1 ? block_of(place(at, z).rho) : 0; }

    Place place(Point at, double z) const;
    Metric metric(Point at, double z) const;
    double plane_step() const { return period / planes; }
    double z_of(int plane) const { return first_z + plane * plane_step(); }
    /// The volume that a point stands for in the whole machine, over its `radius`.
    double cell_volume() const { return lattice.spacing.r * lattice.spacing.z * plane_step() * wedges; }
    std::string describe(Point at, double z) const;

    Lattice lattice;
    Point axis;
    int planes = 1;
    int wedges = 1;
    double first_z = 0;
    double period = 1;
    bool is_torus = false;
    bool is_symmetric = true;  // all planes are alike
    bool has_wall = false;
    bool holds_its_lines = false;       // none leaves the band but by the error of psi, so none is stopped there
    std::vector<double> block_borders;  // in rho
    double flux_range = 0;              // in a torus, the poloidal flux per radian from psi = 0 to 1
    // The closed surfaces span so many cells, between these values of rho.
    int surfaces = 1;
    double inner_rho = 0;
    double outer_rho = 1;

protected:
    static constexpr double most_sites = 2e8;  // of a lattice

    static double magnitude(const Real3& vector) { return std::hypot(vector[0], vector[1], vector[2]); }
    /// Sets psi, rho, inside and largest_field.
    virtual void label(Place& place, double z) const = 0;
    /// A lattice with a site on the axis.
    void cover(const config::Section& mesh, Point lower, Point upper);
};

/// The variables of every formula of the position.
std::vector<std::string> place_variables(const std::vector<std::string>& more = {});

/// Refuses a list of another length.
std::vector<double> list_of(const config::Section& keys, const std::string& key, std::size_t count);
/// The least and the greatest of `geometry.radii`.
std::pair<double, double> read_radii(const config::Section& keys);

std::unique_ptr<Geometry> read_simple_geometry(config::Case& settings);
std::unique_ptr<Geometry> read_equilibrium_geometry(config::Case& settings);
std::unique_ptr<Geometry> read_stellarator_geometry(config::Case& settings);

}  // namespace flumen::gk
