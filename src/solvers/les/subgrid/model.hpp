// Subgrid models set Cs² on the faces, and the length ℓ of νt = Cs² ℓ² |S|.
#pragma once

#include "config/registry.hpp"
#include "solvers/les/walls/wall.hpp"

namespace flumen::les {

class SubgridModel {
public:
    virtual ~SubgridModel() = default;

    /// ℓ on a face.
    virtual double length(int face) const = 0;
    /// Collective. Begins a run, with the fields at zero.
    virtual void start() = 0;
    /// Whether the next `update` filters the velocity.
    virtual bool filters_in(const Step&) const { return false; }
    /// Collective. After the walls, before the stresses.
    virtual void update(const Step&) {}
    /// Throws a RunError if that update was beyond the model, given the peak of |w| that it saw.
    virtual void check_update([[maybe_unused]] double vertical_speed) const {}

    virtual void save(std::map<std::string, double>&) const {}
    virtual void load(const std::map<std::string, double>&) {}
    /// After `start`, for a flow that another run has developed. Its fields fit only if `same_grid`.
    virtual void inherit(const io::CheckpointReader&, [[maybe_unused]] bool same_grid) {}
};

using SubgridModels = config::Registry<SubgridModel, config::Case&, Flow&, const Walls&>;

std::vector<config::Key> subgrid_keys();

/// Δ
double grid_width(const Grid& grid);
void fill_coefficient(const Flow& flow, double value);

/// ℓ at a distance from a wall (Mason and Thomson 1992).
struct DampedLength {
    double width, constant, exponent, von_karman;

    FLUMEN_INLINE double operator()(double distance) const {
        return std::pow(std::pow(width, -exponent) + std::pow(constant / (von_karman * distance), exponent),
                        -1 / exponent);
    }
};

/// Sets Cs² to zero in solids. Given a `length`, it also damps Cs² toward them, as ℓ is toward the ends.
void shield_solids(const Flow& flow, const DampedLength& length = {});

}  // namespace flumen::les
