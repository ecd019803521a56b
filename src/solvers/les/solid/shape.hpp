// The signed distance to the solids of a case, below zero inside them. It is worked out on the host.
#pragma once

#include "solvers/les/flow.hpp"
#include "solvers/les/lesgo/planes.hpp"

namespace flumen::les {

/// The thickness of the bands on either side of a surface, in cells.
inline constexpr double band_cells = 1.1;

/// A box, whose section may narrow along its third axis.
struct Prism {
    Real3 base;  // the middle of its lower end
    std::array<Real3, 3> axes;
    double half_length, half_width, height;
    double end_scale = 1;  // of the section
    double cap = 0;        // how far it goes on beyond each end, in half widths there

    double distance(const Real3& offset) const;
    /// The least and the most of the offsets that it holds, along an axis of the grid.
    std::array<double, 2> extent(int axis) const;
};

class Shape {
public:
    /// No solid changes anything farther from it than so many cells.
    static constexpr double reach = 5;

    Shape(config::Case& settings, const Grid& grid);
    static std::vector<config::Key> keys();

    bool exists() const { return top_ > -HUGE_VAL; }
    /// The cells that lie within reach of it.
    Range planes() const;
    /// Row by row at the centres of a plane, which may lie beyond the box; at most `reach` cells.
    std::vector<double> plane(int k) const;

private:
    void read_prisms(const config::Section& table);
    void add_prism(const Prism& prism, const std::string& place);
    double terrain_at(double x, double y) const;
    /// The height of the highest centre that lies in the band round a solid.
    double find_top() const;

    Grid grid_;
    config::Section table_;
    std::vector<Prism> prisms_;
    std::optional<config::Formula> terrain_, distance_;
    std::optional<LesgoLevelSet> file_;
    std::vector<std::array<double, 2>> ground_;  // by site: the terrain's height, and the cosine of its slope
    double top_ = -HUGE_VAL;
};

}  // namespace flumen::les
