# What differs when pip runs the build.

find_package(Kokkos 4.5 QUIET)
if(NOT Kokkos_FOUND)
  message(FATAL_ERROR " unfray needs Kokkos 4.5 or later: name one in Kokkos_ROOT (`spack install kokkos+openmp+pic` "
    "builds it), or on Debian 12 run `cmake/run python` in a checkout")
endif()

# The package is built where it runs, and its user has no CMakeLists.txt in which to name the processor.
if(NOT Kokkos_ARCH AND NOT CMAKE_CXX_FLAGS MATCHES "-march|-mcpu")
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-march=native unfray_has_march_native)
  if(unfray_has_march_native)
    string(APPEND CMAKE_CXX_FLAGS " -march=native")
  endif()
endif()

# A wheel holds the one shared library unfray_c.
set(BUILD_SHARED_LIBS OFF)
