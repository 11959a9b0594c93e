unfray_add_tests(lists lists_test.cpp jagged_test.cpp)
