flumen_library(amr DEPENDS flumen_run flumen_atomic flumen_fft
  SOURCES
    cosmos.cpp solver.cpp
    cosmology/epoch.cpp cosmology/expansion.cpp cosmology/grafic.cpp cosmology/grafic_file.cpp
    diffusion/diffusion.cpp diffusion/transport.cpp gravity/gravity.cpp
    hydro/dynamics.cpp hydro/halos.cpp hydro/model.cpp hydro/scheme.cpp
    import/dyablo.cpp import/ini.cpp import/problems.cpp
    mesh/keys.cpp mesh/mesh.cpp
    output/hierarchy.cpp output/plotfile.cpp output/vtkhdf.cpp
    particles/particles.cpp refinement/refinement.cpp
  KERNELS
    diffusion/diffusing.cpp diffusion/implicit.cpp diffusion/implicit_vectors.cpp diffusion/rates.cpp
    elliptic/ghosts.cpp elliptic/multigrid.cpp
    cosmology/lattices.cpp cosmology/zeldovich.cpp
    elliptic/node_grids.cpp elliptic/poisson.cpp elliptic/root_grid.cpp elliptic/skins.cpp
    gravity/gradients.cpp gravity/isolated.cpp gravity/kick.cpp gravity/self_gravity.cpp
    hydro/boundary.cpp hydro/dual_energy.cpp hydro/measures.cpp hydro/positivity.cpp hydro/prolongation.cpp
    hydro/kernels/march_stratified.cpp hydro/kernels/march_with_cleaning.cpp hydro/kernels/march_with_faces.cpp
    hydro/kernels/march_in_shell.cpp hydro/local_steps.cpp hydro/restriction.cpp hydro/scalars.cpp hydro/stage.cpp hydro/kernels/update_${FLUMEN_BACKEND}.cpp
    initial/formulas.cpp initial/inherited.cpp initial/magnetic.cpp initial/resample.cpp
    mesh/balance.cpp mesh/cubes.cpp mesh/halo.cpp mesh/jumps.cpp mesh/partition.cpp mesh/remap.cpp mesh/tree.cpp
    mhd/divergence.cpp
    output/snapshots.cpp output/stored_mesh.cpp
    particles/crowding.cpp particles/deposit.cpp particles/measures.cpp particles/migration.cpp particles/motion.cpp
    particles/seeding.cpp radiation/radiation.cpp radiation/transport.cpp
    refinement/criteria.cpp refinement/region.cpp
    sources/cooling.cpp sources/damping.cpp sources/heating.cpp sources/own_fields.cpp)
