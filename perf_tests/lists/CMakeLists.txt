unfray_add_perf_cases(lists list_cases.cpp)
