# unfray_add_perf_cases(combinations a.cpp b.cpp)
