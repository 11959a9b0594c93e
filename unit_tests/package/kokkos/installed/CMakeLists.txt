# Imported targets are seen only in the folder that finds them.
find_package(Kokkos REQUIRED)
target_link_libraries(kokkos_in_tree INTERFACE Kokkos::kokkoscore Kokkos::kokkoscontainers)
