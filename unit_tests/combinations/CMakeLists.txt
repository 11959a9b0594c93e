# unfray_add_tests(combinations a.cpp b.cpp)
