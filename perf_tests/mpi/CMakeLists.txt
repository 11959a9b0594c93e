unfray_add_perf_cases(mpi scaling_cases.cpp)
target_link_libraries(unfray_perf_mpi PUBLIC unfray::mpi)
