# unfray_add_tests(sort a.cpp b.cpp)
