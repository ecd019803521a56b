flumen_test_program(edge_tests SOURCES parts_test.cpp species_test.cpp)
flumen_link_solvers(edge_tests edge)
