# The reader is a static library, so a project that links it links these too. HDF5 needs the language C enabled.
include(CMakeFindDependencyMacro)
set(HDF5_PREFER_PARALLEL ON)
find_dependency(HDF5 COMPONENTS C)
foreach(flumen_dependency fmt muparser nlohmann_json toml11)
  find_dependency(${flumen_dependency})
endforeach()
include(${CMAKE_CURRENT_LIST_DIR}/FlumenTargets.cmake)
