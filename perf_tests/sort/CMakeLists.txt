# unfray_add_perf_cases(sort a.cpp b.cpp)
