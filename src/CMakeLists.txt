# A library of the core is compiled only if a chosen solver needs it.
flumen_folders(layers .)
flumen_folders(algebra linalg)
list(TRANSFORM algebra PREPEND linalg/)
list(REMOVE_ITEM layers cli)
foreach(layer ${layers} ${algebra})
  add_subdirectory(${layer} EXCLUDE_FROM_ALL)
endforeach()
# The Python module holds these two.
set_target_properties(flumen_config flumen_analysis PROPERTIES POSITION_INDEPENDENT_CODE ON)
foreach(solver ${FLUMEN_SOLVERS})
  add_subdirectory(solvers/${solver})
endforeach()
add_subdirectory(cli)
