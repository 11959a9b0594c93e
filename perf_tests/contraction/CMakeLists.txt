unfray_add_perf_cases(contraction call_cases.cpp einsum_cases.cpp problem.cpp)
