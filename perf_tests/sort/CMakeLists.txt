unfray_add_perf_cases(sort
  inputs.cpp key_cases.cpp record_cases.cpp bin_cases.cpp key_peers.cpp kokkos_peers.cpp vendor_peers.cpp)

# The host's peers are optional, and a GPU build never runs them.
if(Kokkos_ENABLE_CUDA OR Kokkos_ENABLE_HIP OR Kokkos_ENABLE_SYCL)
  return()
endif()

find_path(UNFRAY_VQSORT_INCLUDE_DIR hwy/contrib/sort/vqsort.h)
find_library(UNFRAY_VQSORT_LIBRARY hwy_contrib)
find_library(UNFRAY_HWY_LIBRARY hwy)
if(UNFRAY_VQSORT_INCLUDE_DIR AND UNFRAY_VQSORT_LIBRARY AND UNFRAY_HWY_LIBRARY)
  target_compile_definitions(unfray_perf_sort PRIVATE UNFRAY_PERF_HAS_VQSORT)
  target_include_directories(unfray_perf_sort SYSTEM PRIVATE ${UNFRAY_VQSORT_INCLUDE_DIR})
  target_link_libraries(unfray_perf_sort PUBLIC ${UNFRAY_VQSORT_LIBRARY} ${UNFRAY_HWY_LIBRARY})
endif()

# Parallel IPS4o needs OpenMP, and atomics of 16 bytes.
find_path(UNFRAY_IPS4O_INCLUDE_DIR ips4o.hpp)
if(UNFRAY_IPS4O_INCLUDE_DIR AND Kokkos_ENABLE_OPENMP)
  target_compile_definitions(unfray_perf_sort PRIVATE UNFRAY_PERF_HAS_IPS4O)
  target_include_directories(unfray_perf_sort SYSTEM PRIVATE ${UNFRAY_IPS4O_INCLUDE_DIR})
  target_link_libraries(unfray_perf_sort PUBLIC $<$<PLATFORM_ID:Linux>:atomic>)
endif()
