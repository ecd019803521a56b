find_package(ZLIB REQUIRED)
flumen_library(io DEPENDS flumen_comm Threads::Threads
  USES adios2::cxx_mpi HDF5::HDF5 nlohmann_json::nlohmann_json xxhash ZLIB::ZLIB
  SOURCES background.cpp checkpoint.cpp files.cpp hdf5.cpp manifest.cpp series.cpp snapshot.cpp
          compression.cpp scratch.cpp staged_copy.cpp vtkhdf.cpp workers.cpp)
