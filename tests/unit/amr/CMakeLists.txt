flumen_test_program(amr_tests
  SOURCES dust_test.cpp riemann_test.cpp tree_test.cpp
  KERNELS kernel_interface_test.cpp plugin_test.cpp ${PROJECT_SOURCE_DIR}/examples/amr/dust/dust.cpp)
flumen_link_solvers(amr_tests amr)
