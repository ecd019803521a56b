flumen_library(analysis DEPENDS flumen_config USES HDF5::HDF5 nlohmann_json::nlohmann_json
  SOURCES data.cpp document.cpp export.cpp grid_snapshot.cpp hdf5.cpp lattice_snapshot.cpp plane_snapshot.cpp
          reductions.cpp run.cpp snapshot.cpp units.cpp)
