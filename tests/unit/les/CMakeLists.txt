flumen_test_program(les_tests SOURCES functions_test.cpp residency_test.cpp tridiagonal_test.cpp)
flumen_link_solvers(les_tests les)
