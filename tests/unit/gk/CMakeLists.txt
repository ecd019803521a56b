flumen_test_program(gk_tests SOURCES parts_test.cpp)
flumen_link_solvers(gk_tests gk)
