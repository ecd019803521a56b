// Cosmological initial states: gas and dark matter from values on the base grid and, in a zoom, on boxes of finer
// cells.
#pragma once

#include "exec/formula_set.hpp"
#include "solvers/amr/initial/initial_state.hpp"
#include "solvers/amr/initial/magnetic.hpp"

namespace flumen::amr {

/// In the cells of its level, which is its place in the list.
struct Lattice {
    Int3 first;
    Int3 size;
};

/// All in the run's units. Where `refined` is above zero, the next lattice takes over if it covers the cell.
enum class Quantity : std::uint8_t { overdensity, gas_velocity, velocity, displacement, refined };

class LatticeState : public InitialState {
public:
    LatticeState(config::Case& settings, const GasModel& model);

    /// Each cell takes the finest lattice that covers it and is not finer than itself.
    void set(const Mesh& mesh, const GasView& gas) const override;
    bool has_dark_matter() const override { return cosmology().baryons < cosmology().matter; }
    /// A particle for each cell of a lattice that the next does not take over.
    std::vector<double> dark_matter(const comm::Communicator& ranks) const override;

protected:
    virtual const std::vector<Lattice>& lattices() const = 0;
    /// The values with the index `z` along that axis, x fastest.
    virtual std::vector<double> plane(int level, Quantity quantity, int axis, int z) const = 0;

    const GasModel& model() const { return model_; }
    const Geometry& geometry() const { return geometry_; }
    const Expansion& cosmology() const { return *model_.cosmology; }
    /// In the growing mode.
    double velocity_per_displacement() const;

private:
    /// [density, velocity along each axis][leaf][cell]
    std::vector<std::vector<double>> sample_gas(const std::vector<BlockKey>& keys) const;
    /// Of a plane: 0 where a coarser lattice holds the matter, 1 where this one does, and 2 where a finer one does.
    std::vector<char> holders(int level, int z) const;

    const GasModel& model_;
    Geometry geometry_;
    InitialField field_;
    exec::FormulaSet scalars_;
    double temperature_ = 0;
};

}  // namespace flumen::amr
