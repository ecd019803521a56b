flumen_library(edge DEPENDS flumen_run flumen_atomic flumen_planes flumen_tokamak
  SOURCES
    benchmark.cpp solver.cpp
    mesh/diffusion.cpp mesh/flux_lines.cpp mesh/grid.cpp mesh/mesh.cpp mesh/slab.cpp mesh/tokamak.cpp mesh/wall.cpp
    output/eich.cpp output/profiles.cpp output/snapshot.cpp
    plasma/initial.cpp plasma/keys.cpp plasma/model.cpp plasma/plasma.cpp
  KERNELS
    output/shown.cpp
    plasma/balance.cpp plasma/boundary.cpp plasma/fluxes.cpp plasma/neutrals.cpp plasma/parallel.cpp
    plasma/potential.cpp plasma/sources.cpp plasma/update.cpp plasma/vorticity.cpp plasma/wall_potential.cpp)
