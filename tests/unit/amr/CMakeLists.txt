flumen_test_program(amr_tests
  SOURCES riemann_test.cpp tree_test.cpp
  KERNELS kernel_interface_test.cpp plugin_test.cpp)
flumen_link_solvers(amr_tests amr)
