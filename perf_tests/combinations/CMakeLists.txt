unfray_add_perf_cases(combinations inputs.cpp index_cases.cpp best_cases.cpp reduction_cases.cpp tuple_cases.cpp)
