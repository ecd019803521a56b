flumen_library(amr DEPENDS flumen_run
  SOURCES
    solver.cpp
    hydro/halos.cpp hydro/model.cpp hydro/scheme.cpp
    mesh/keys.cpp mesh/mesh.cpp
    output/hierarchy.cpp output/plotfile.cpp output/vtkhdf.cpp
    refinement/refinement.cpp
  KERNELS
    hydro/boundary.cpp hydro/dual_energy.cpp hydro/measures.cpp hydro/positivity.cpp hydro/prolongation.cpp
    hydro/scalars.cpp hydro/stage.cpp hydro/kernels/update_${FLUMEN_BACKEND}.cpp
    initial/formulas.cpp initial/inherited.cpp initial/resample.cpp
    mesh/balance.cpp mesh/cubes.cpp mesh/halo.cpp mesh/jumps.cpp mesh/partition.cpp mesh/remap.cpp mesh/tree.cpp
    output/snapshots.cpp output/stored_mesh.cpp
    refinement/criteria.cpp refinement/region.cpp
    sources/damping.cpp)
