// The tables [[pellet]]: pellets that fly straight, and leave their atoms in a Gaussian cloud.
#pragma once

#include "config/case.hpp"
#include "solvers/xmhd/mesh/recipe.hpp"
#include "solvers/xmhd/physics/units.hpp"
#include "solvers/xmhd/sources/atoms.hpp"
#include "solvers/xmhd/sources/point_table.hpp"

namespace flumen::xmhd {

class Pellet {
public:
    static std::vector<config::Key> keys();

    /// `impurity` may be null.
    Pellet(const config::Section& table, config::Case& settings, const MeshRecipe& mesh, const Atom* impurity);

    /// Collective. Adds what it loses over a step to the table. `state` is that of `model` at the start of the step.
    void deposit(const Space& space, const Model& model, const Vector& state, double time, double dt,
                 const PointTable& table);

    double launch() const { return launch_; }

    /// Of all kinds, in n0 L0³.
    double atoms_lost = 0;

private:
    struct Position {
        Xz at;
        double phi;
    };

    Position position(double time) const;
    /// In a plasma of this electron density and temperature.
    double ablated(double density, double temperature, double dt) const;

    bool is_torus_;
    Position first_;
    std::array<double, 3> velocity_{};
    double launch_;
    double width_;
    double length_ = 0;
    double impurity_share_ = 0;
    std::optional<double> rate_;
    double radius_ = 0;
    Units units_{};
};

}  // namespace flumen::xmhd
