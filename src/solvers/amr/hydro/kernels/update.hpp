// The fused update of the gas: load, primitives, slopes, predictor, fluxes, update, next time step and refinement
// marks. update_cpu.cpp and update_cuda.cpp each put their own loops around the same physics.
#pragma once

#include <cstdint>

#include "solvers/amr/hydro/gas.hpp"
#include "solvers/amr/mesh/jumps.hpp"
#include "solvers/amr/refinement/differences.hpp"

namespace flumen::amr {

/// With a magnetic field, `hllc` stands for HLLD.
enum class Riemann : std::uint8_t { hllc, hll };

/// The mass flux through each face of each leaf, which carries the scalars.
struct MassFluxes {
    double* values;  // null if there are no scalars
    int block;
    int dimensions;

    FLUMEN_INLINE int per_axis() const { return (block + 1) * block * (dimensions == 3 ? block : 1); }

    /// Through the lower face of cell (i, j, k), which may be one past the block's last along `axis`.
    FLUMEN_INLINE double& operator()(int leaf, int axis, int i, int j, int k) const {
        const int row = block + static_cast<int>(axis == 0);
        const int rows = block + static_cast<int>(axis == 1);
        return values[(std::int64_t{leaf} * dimensions + axis) * per_axis() + (i + row * (j + rows * k))];
    }
};

/// out = blend start + (1 - blend) (in - dt div F(in))
struct FluxJob {
    MeshView mesh;
    Blocks blocks;
    const double* first_order;  // if not null, the faces of the cells above zero here get first-order HLL fluxes
    Riemann riemann;
    double limiter;
    double dt;
    double predictor_dt;  // dt for Hancock's predictor, zero for none
    double blend;
    Registers registers;  // get the fluxes at level jumps
    MassFluxes mass_fluxes;
    double* rates;  // of each leaf: raised to the largest `rate_after` of its cells
};

struct UpdateJob : FluxJob {
    Vec<const double*, field::gas_count> in;
    Vec<const double*, field::gas_count> start;
    Vec<double*, field::gas_count> out;
    const double* entropy;  // of `in`; null without dual energy
    IdealGas gas;
    Watch watch;

    FLUMEN_INLINE Real3 inverse_spacing(int leaf) const {
        return mesh.geometry.inverse_spacing(mesh.leaves[leaf].key.level);
    }
};

/// The signal rate of an updated cell, infinite if the update must be redone.
FLUMEN_INLINE double rate_after(const Conserved& u, const IdealGas& gas, const Real3& inverse_spacing,
                                bool dual_energy) {
    if (dual_energy) return rate_without_pressure(u);
    return gas.signal_rate(gas.to_primitive(u), inverse_spacing);
}

#if defined(__CUDACC__) || !defined(FLUMEN_CUDA)
/// Enters what `Marking::request` gave for cells of a leaf.
FLUMEN_KERNEL void add_marks(const UpdateJob& job, int leaf, std::uint32_t requests) {
    const Marks marks = job.watch.marking.marks_for(requests, job.mesh.leaves[leaf].key.level);
    if (marks.finer != 0) exec::atomic_or(&job.watch.marking.marks[leaf].finer, marks.finer);
    if (marks.hold != 0) exec::atomic_or(&job.watch.marking.marks[leaf].hold, marks.hold);
}
#endif

void update_gas(const char* name, const UpdateJob& job);

}  // namespace flumen::amr
