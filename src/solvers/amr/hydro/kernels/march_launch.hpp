// Runs the march over the blocks of a job, on either back end.
#pragma once

#include "solvers/amr/hydro/kernels/march_cells.hpp"
#include "solvers/amr/hydro/kernels/march_faces.hpp"
#include "solvers/amr/hydro/kernels/march_fluxes.hpp"
#include "solvers/amr/hydro/kernels/march_load.hpp"

namespace flumen::amr {

#ifdef __CUDACC__

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
__global__ void __launch_bounds__(T::most_threads, T::resident) march_kernel(const __grid_constant__ MarchJob job) {
    extern __shared__ double shared[];
    const exec::Team team{static_cast<int>(blockIdx.x), shared};
    March<T, magnetism, dimensions, in_shell>(job, team).run(team);
}

template <class T, Magnetism magnetism, int dimensions, bool in_shell>
struct MarchLaunch {
    MarchJob job;

    void operator()() const {
        using Column = March<T, magnetism, dimensions, in_shell>;
        [[maybe_unused]] static const auto once = cudaFuncSetAttribute(march_kernel<T, magnetism, dimensions, in_shell>,
                                                                       cudaFuncAttributeMaxDynamicSharedMemorySize,
                                                                       Column::scratch_doubles(true) * sizeof(double));
        const int block = job.mesh.geometry.block();
        const T tile(block);
        march_kernel<T, magnetism, dimensions, in_shell>
            <<<job.blocks.count*(block / tile.nx) * (block / tile.ny), tile.threads(),
               Column::scratch_doubles(job.in.strata.exist()) * sizeof(double)>>>(job);
    }
};

template <Magnetism magnetism, int dimensions, int resident, bool in_shell = false>
void march_blocks(const char* name, const MarchJob& job) {
    if (job.blocks.count > 0)
        exec::launch(name, MarchLaunch<Tile<8, 8, resident>, magnetism, dimensions, in_shell>{job});
}

#else

template <Magnetism magnetism, int dimensions, int resident, bool in_shell = false>
void march_blocks(const char* name, const MarchJob& job) {
    using Column = March<Tile, magnetism, dimensions, in_shell>;
    const int block = job.mesh.geometry.block();
    exec::for_each_tile(name, job.blocks.count * (block / Tile(block).ny),
                        {.scratch_doubles = Column::scratch_doubles(true)},
                        [job](const exec::Team& team) { Column(job, team).run(team); });
}

#endif

}  // namespace flumen::amr
