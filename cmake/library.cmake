# flumen_kernels(FILE...): these files launch kernels, so a CUDA build gives them to nvcc.
function(flumen_kernels)
  if(FLUMEN_BACKEND STREQUAL "cuda" AND ARGN)
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  endif()
endfunction()

# flumen_folders(RESULT PARENT): the folders in PARENT that hold a CMakeLists.txt.
function(flumen_folders result parent)
  cmake_path(ABSOLUTE_PATH parent NORMALIZE)
  file(GLOB found CONFIGURE_DEPENDS RELATIVE ${parent} ${parent}/*/CMakeLists.txt)
  list(TRANSFORM found REPLACE "/CMakeLists.txt" "")
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# flumen_library(NAME SOURCES ... KERNELS ... DEPENDS ... USES ...)
# One layer of the program, from the current folder. Its headers are reached through a link that only the layers
# that depend on it can see, so an include that points up or sideways does not compile.
function(flumen_library name)
  cmake_parse_arguments(PARSE_ARGV 1 the "" "" "SOURCES;KERNELS;DEPENDS;USES")
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  set(headers ${PROJECT_BINARY_DIR}/headers/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${headers}/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${folder} SYMBOLIC)

  add_library(flumen_${name} STATIC ${the_SOURCES} ${the_KERNELS})
  flumen_kernels(${the_KERNELS})
  target_include_directories(flumen_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
  target_link_libraries(flumen_${name} PUBLIC ${the_DEPENDS} PRIVATE ${the_USES})
endfunction()

# Solvers and their plug-ins register themselves, so nothing refers to them and the linker must be told to keep them.
function(flumen_link_solvers target)
  list(TRANSFORM ARGN PREPEND flumen_)
  target_link_libraries(${target} PRIVATE "$<LINK_LIBRARY:WHOLE_ARCHIVE,${ARGN}>")
endfunction()

# flumen_plugin(NAME SOLVER FILE...): after find_package(Flumen COMPONENTS plugins), or in a folder of FLUMEN_PLUGINS.
function(flumen_plugin name solver)
  add_library(plugin_${name} OBJECT ${ARGN})
  flumen_kernels(${ARGN})
  target_link_libraries(plugin_${name} PRIVATE flumen_${solver})
  target_sources(flumen PRIVATE $<TARGET_OBJECTS:plugin_${name}>)
endfunction()
