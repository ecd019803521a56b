// Toroidal means along the wall and across the outer midplane.
#pragma once

#include "solvers/edge/output/shown.hpp"

namespace flumen::edge {

/// Making one is collective, and every rank gets all of it. The fields are all that the model shows.
class Profiles {
public:
    Profiles(const Grid& grid, const Stage& stage, std::vector<ShownField> fields);

    std::string wall_table() const;
    /// Empty for a slab.
    std::string midplane_table() const;
    /// The peak load, the separatrix's values and the fit of the outer target's profile, where there are such.
    std::map<std::string, double> results() const;

private:
    struct WallFace {
        int cell;
        int side;
        Point at;
        double arc;
        double length;
        double area;           // of the real wall, all round
        double parallel_area;  // likewise
        double ions;
        double plasma_power;
        double reflected_power;
        double power;  // less that, and with the ions' recombination
        double current;
        Primitives gas;
        double load = 0;  // of all the faces that cover this point of the wall
        double ion_flux = 0;
    };

    void add_up_loads();
    double midplane_distance(double level) const;
    std::vector<WallFace> outer_target() const;

    const Mesh& mesh_;
    std::vector<ShownField> fields_;
    std::vector<WallFace> wall_;
    std::vector<double> midplane_;  // by point, then field
};

}  // namespace flumen::edge
