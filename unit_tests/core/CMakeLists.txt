unfray_add_tests(core allocation_test.cpp launch_test.cpp)
