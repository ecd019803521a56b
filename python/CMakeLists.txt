# The package is put together in python/flumen of the build folder, from where it can be imported.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

set(package ${CMAKE_CURRENT_BINARY_DIR}/flumen)
file(MAKE_DIRECTORY ${package})
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/flumen flumen/*.py flumen/*.pyi flumen/py.typed)
foreach(name ${sources})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/flumen/${name} ${package}/${name} SYMBOLIC)
endforeach()

nanobind_add_module(flumen_python NB_SUPPRESS_WARNINGS core.cpp)
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)  # not ours to lint
target_link_libraries(flumen_python PRIVATE flumen_analysis)
set_target_properties(flumen_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS flumen_python LIBRARY DESTINATION flumen)
endif()
