flumen_library(edge DEPENDS flumen_run flumen_atomic flumen_direct flumen_fft flumen_planes flumen_tokamak
  SOURCES
    benchmark.cpp solver.cpp
    mesh/diffusion.cpp mesh/flux_lines.cpp mesh/grid.cpp mesh/mesh.cpp mesh/slab.cpp mesh/tokamak.cpp mesh/wall.cpp
    output/profiles.cpp output/snapshot.cpp
    plasma/checkpoint.cpp plasma/initial.cpp plasma/keys.cpp plasma/model.cpp plasma/plasma.cpp plasma/step.cpp
    plasma/step_control.cpp
    neutrals/atoms.cpp neutrals/geometry.cpp species/species.cpp steady/coarse_start.cpp steady/steady.cpp
  KERNELS
    output/averages.cpp output/shown.cpp
    plasma/balance.cpp plasma/boundary.cpp plasma/fluxes.cpp plasma/neutrals.cpp plasma/parallel.cpp
    plasma/potential.cpp plasma/sources.cpp plasma/update.cpp plasma/vorticity.cpp plasma/wall_potential.cpp
    magnetic/flutter.cpp magnetic/induction.cpp neutrals/monte_carlo.cpp
    species/closure.cpp species/collisions.cpp species/mixture.cpp species/radiators.cpp species/reactions.cpp
    steady/jacobian.cpp steady/unknowns.cpp)
