# What `cmake --install` and pip put in place.
set_target_properties(flumen PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATADIR})

if(SKBUILD)
  set(share ${SKBUILD_DATA_DIR}/share)
  install(TARGETS flumen RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # find_package(Flumen) gives Flumen::flumen, the program, and Flumen::analysis, the reader.
  set_target_properties(flumen_analysis PROPERTIES EXPORT_NAME analysis)
  target_compile_features(flumen_analysis INTERFACE cxx_std_20)
  install(TARGETS flumen flumen_analysis flumen_config xxhash EXPORT FlumenTargets
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/flumen)
  install(DIRECTORY src/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/flumen FILES_MATCHING PATTERN *.hpp)
  include(CMakePackageConfigHelpers)
  write_basic_package_version_file(FlumenConfigVersion.cmake COMPATIBILITY SameMinorVersion)
  install(EXPORT FlumenTargets NAMESPACE Flumen:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Flumen)
  install(FILES cmake/FlumenConfig.cmake ${PROJECT_BINARY_DIR}/FlumenConfigVersion.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Flumen)

  # Its component `plugins` gives the parts of the program, to link anew. They are whatever the program links.
  list(TRANSFORM FLUMEN_SOLVERS PREPEND flumen_ OUTPUT_VARIABLE waiting)
  list(APPEND waiting flumen_cli)
  while(waiting)
    list(POP_FRONT waiting part)
    if(part MATCHES "^flumen_" AND NOT part MATCHES "^flumen_(analysis|config)$" AND NOT part IN_LIST parts)
      list(APPEND parts ${part})
      get_target_property(libraries ${part} LINK_LIBRARIES)
      list(APPEND waiting ${libraries})
    endif()
  endwhile()
  install(TARGETS ${parts} EXPORT FlumenParts OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/flumen)
  install(EXPORT FlumenParts NAMESPACE Flumen:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Flumen)
  configure_file(cmake/FlumenPlugins.cmake.in FlumenPlugins.cmake @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/FlumenPlugins.cmake cmake/toolchain.cmake cmake/library.cmake
    DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Flumen)
endif()

foreach(solver ${FLUMEN_SOLVERS})
  install(DIRECTORY examples/${solver} DESTINATION ${share}/flumen/examples OPTIONAL)
endforeach()
install(DIRECTORY docs DESTINATION ${share}/doc/flumen)
install(FILES README.md DESTINATION ${share}/doc/flumen)
install(PROGRAMS packaging/chain.slurm DESTINATION ${share}/flumen)
install(FILES packaging/completion.bash DESTINATION ${share}/bash-completion/completions RENAME flumen)
