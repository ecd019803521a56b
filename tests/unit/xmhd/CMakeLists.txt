flumen_test_program(xmhd_tests SOURCES assembly_test.cpp element_test.cpp manufactured_test.cpp)
target_include_directories(xmhd_tests PRIVATE ${PROJECT_SOURCE_DIR}/bench/xmhd/methods)
flumen_link_solvers(xmhd_tests xmhd)
