find_package(Python 3.12 REQUIRED COMPONENTS Interpreter)
find_package(LAPACK REQUIRED)

# The translator leaves alone what has not changed, so the stamp says when it last ran.
set(generated ${PROJECT_BINARY_DIR}/xmhd_forms)
set(forms ${CMAKE_CURRENT_SOURCE_DIR}/forms/mhd.form ${CMAKE_CURRENT_SOURCE_DIR}/forms/elliptic.form)
file(GLOB translator CONFIGURE_DEPENDS translator/*.py)
add_custom_command(OUTPUT ${generated}/stamp VERBATIM
  BYPRODUCTS ${generated}/routines.hpp ${generated}/tables.cpp ${generated}/terms.txt
  COMMAND Python::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/translator/translate.py ${generated} ${forms}
  COMMAND ${CMAKE_COMMAND} -E touch ${generated}/stamp
  DEPENDS ${forms} ${translator} COMMENT "Translating the forms")
add_custom_target(flumen_xmhd_forms DEPENDS ${generated}/stamp)

set(bench ${PROJECT_SOURCE_DIR}/bench/xmhd/methods)
flumen_library(xmhd DEPENDS flumen_run flumen_atomic flumen_direct flumen_krylov flumen_tokamak USES LAPACK::LAPACK
  SOURCES
    solver.cpp ${generated}/tables.cpp ${bench}/assembly.cpp ${bench}/steps.cpp
    assembly/points.cpp assembly/space.cpp assembly/terms.cpp
    coils/biot_savart.cpp coils/coils.cpp
    element/bell.cpp element/patches.cpp element/toroidal.cpp
    equilibrium/along_phi.cpp equilibrium/earlier_run.cpp equilibrium/equilibrium.cpp equilibrium/equilibrium_file.cpp
    equilibrium/fields.cpp equilibrium/free_boundary.cpp equilibrium/grad_shafranov.cpp equilibrium/perturbation.cpp
    forms/model.cpp
    import/c1input.cpp import/conversion.cpp import/geometry.cpp import/profiles.cpp
    mesh/contour.cpp mesh/gmsh.cpp mesh/mesh.cpp mesh/msh_file.cpp mesh/recipe.cpp mesh/refine.cpp mesh/structured.cpp
    output/coil_fields.cpp output/field_tables.cpp output/harmonics.cpp output/poincare.cpp output/probes.cpp
    output/snapshots.cpp output/stored.cpp output/surfaces.cpp
    physics/physics.cpp
    solve/dynamics.cpp solve/eigenvalue.cpp solve/implicit_system.cpp solve/memory.cpp solve/options.cpp
    solve/plane_layout.cpp solve/scalar_problem.cpp solve/split_stepper.cpp solve/stepper.cpp solve/wanted_mode.cpp
    sources/control.cpp sources/drives.cpp
  KERNELS
    assembly/assembler.cpp assembly/held_vertices.cpp assembly/kernels/evaluate_${FLUMEN_BACKEND}.cpp
    assembly/kernels/integrate_${FLUMEN_BACKEND}.cpp
    solve/dealt_systems.cpp solve/linear_system.cpp solve/mode_shape.cpp solve/ties.cpp solve/toroidal_factors.cpp
    solve/vectors.cpp solve/wedge_system.cpp sources/impurity.cpp sources/pellets.cpp
    ${bench}/baselines.cpp)
add_dependencies(flumen_xmhd flumen_xmhd_forms)
target_include_directories(flumen_xmhd SYSTEM PRIVATE ${generated})
set_source_files_properties(${generated}/tables.cpp PROPERTIES COMPILE_OPTIONS "-O0;-Wno-missing-field-initializers")
