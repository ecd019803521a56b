flumen_library(gk DEPENDS flumen_run flumen_krylov flumen_tokamak flumen_atomic
  SOURCES
    keys.cpp model.cpp parent.cpp plasma.cpp solver.cpp species.cpp velocity_transfer.cpp
    fields/multigrid_levels.cpp
    import/conversion.cpp import/gene_x.cpp import/geometry.cpp
    mesh/equilibrium.cpp mesh/field_line.cpp mesh/geometry.cpp mesh/geometry_keys.cpp mesh/hierarchy.cpp
    mesh/layout.cpp mesh/mesh.cpp mesh/mesh_file.cpp mesh/plane.cpp mesh/semidefinite_factor.cpp
    mesh/simple_geometries.cpp mesh/velocity.cpp
    stellarator/dommaschk.cpp stellarator/flux_surfaces.cpp stellarator/geometry.cpp stellarator/gridded_field.cpp
    output/snapshot.cpp output/tables.cpp output/wave_fit.cpp
    parallel/decomposition.cpp
    ${PROJECT_SOURCE_DIR}/bench/gk/methods/comparisons.cpp ${PROJECT_SOURCE_DIR}/bench/gk/methods/equal_error.cpp
  KERNELS
    fields/fields.cpp fields/multigrid.cpp fields/plane_solver.cpp fields/surface_average.cpp
    kinetics/books.cpp kinetics/borders.cpp kinetics/collisions.cpp kinetics/corner_fluxes.cpp kinetics/distribution.cpp
    kinetics/initial.cpp kinetics/landau.cpp kinetics/limits.cpp kinetics/rate.cpp kinetics/sources.cpp
    kinetics/steady_background.cpp kinetics/update.cpp
    neutrals/neutrals.cpp
    output/mode.cpp output/shown.cpp output/totals.cpp
    parallel/columns.cpp parallel/plane_halo.cpp
    spectral/rate.cpp
    ${PROJECT_SOURCE_DIR}/bench/gk/methods/plain.cpp ${PROJECT_SOURCE_DIR}/bench/gk/methods/plain_spectral.cpp)
set_source_files_properties(
  mesh/equilibrium.cpp mesh/field_line.cpp mesh/geometry.cpp mesh/layout.cpp mesh/plane.cpp mesh/simple_geometries.cpp
  stellarator/dommaschk.cpp stellarator/flux_surfaces.cpp stellarator/geometry.cpp stellarator/gridded_field.cpp
  PROPERTIES COMPILE_OPTIONS ${same_on_any_processor})
