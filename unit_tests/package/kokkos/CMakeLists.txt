# Stands in for Kokkos's sources: like them, it leaves a target Kokkos::kokkos that is not imported, and no package.
add_library(kokkos_in_tree INTERFACE)
add_subdirectory(installed)
add_library(Kokkos::kokkos ALIAS kokkos_in_tree)
add_library(Kokkos::kokkoscore ALIAS kokkos_in_tree)
install(TARGETS kokkos_in_tree EXPORT KokkosTargets)
install(EXPORT KokkosTargets NAMESPACE Kokkos:: DESTINATION kokkos)
set(CMAKE_DISABLE_FIND_PACKAGE_Kokkos ON PARENT_SCOPE)
