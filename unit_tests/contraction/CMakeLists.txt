# unfray_add_tests(contraction a.cpp b.cpp)
