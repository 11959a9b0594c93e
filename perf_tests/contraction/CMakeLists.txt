# unfray_add_perf_cases(contraction a.cpp b.cpp)
