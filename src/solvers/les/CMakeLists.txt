find_package(yaml-cpp 0.8 REQUIRED)
flumen_library(les DEPENDS flumen_run flumen_fft flumen_importing flumen_numerics flumen_tridiagonal
  USES flumen_analysis nlohmann_json::nlohmann_json yaml-cpp::yaml-cpp
  SOURCES
    domain.cpp flow.cpp time_step.cpp
    forcing/large_scale.cpp
    import/conf.cpp import/dictionary.cpp import/disks.cpp import/lesgo.cpp
    import/inflow.cpp import/lines.cpp import/outputs.cpp import/trees.cpp import/windio.cpp
    inflow/recording.cpp lesgo/planes.cpp lesgo/restart.cpp solid/points.cpp solid/shape.cpp
    mesh/mesh_keys.cpp mesh/storage.cpp mesh/sweep.cpp
    output/averages.cpp
    subgrid/smagorinsky.cpp subgrid/test_filter.cpp
    turbines/beam.cpp turbines/indicator.cpp turbines/line_farm.cpp turbines/placement.cpp turbines/rotor.cpp
    solver.cpp
  KERNELS
    forcing/body.cpp heat/temperature.cpp inflow/box.cpp inflow/fringe.cpp inflow/precursor.cpp
    initial/cold_start.cpp initial/inherited.cpp
    kernels/sweep_${FLUMEN_BACKEND}.cpp mesh/plane_transform.cpp
    momentum/advection.cpp momentum/momentum.cpp momentum/projection.cpp momentum/stresses.cpp
    output/measures.cpp output/profiles.cpp output/snapshots.cpp output/volume_means.cpp
    subgrid/dynamic.cpp subgrid/lagrangian.cpp subgrid/model.cpp subgrid/pathlines.cpp subgrid/plane_averaged.cpp
    turbines/disks.cpp turbines/lines.cpp turbines/mean_power.cpp turbines/point_owners.cpp turbines/turbines.cpp
    solid/solid.cpp turbines/bending.cpp walls/layer.cpp walls/wall.cpp)
