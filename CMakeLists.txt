cmake_minimum_required(VERSION 3.25)
project(unfray VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Combinations, contraction and bin sort on Kokkos")

option(UNFRAY_ENABLE_TESTS "Build the unit tests" OFF)
option(UNFRAY_ENABLE_PERF_TESTS "Build and install unfray-perf" OFF)
option(UNFRAY_ENABLE_EXAMPLES "Build the examples" OFF)

include(GNUInstallDirs)
include(cmake/Kokkos.cmake)

add_subdirectory(src)
include(cmake/Install.cmake)

if(UNFRAY_ENABLE_TESTS OR UNFRAY_ENABLE_PERF_TESTS OR UNFRAY_ENABLE_EXAMPLES)
  enable_testing()
  set(UNFRAY_EVENTS_DIR "" CACHE PATH "Folder with hzz.txt and ttbar.txt, for the tests on real events")
endif()
if(UNFRAY_ENABLE_TESTS)
  add_subdirectory(unit_tests)
endif()
if(UNFRAY_ENABLE_PERF_TESTS)
  add_subdirectory(perf_tests)
endif()
if(UNFRAY_ENABLE_EXAMPLES)
  add_subdirectory(docs/examples)
endif()

unfray_compile_as_kokkos(${PROJECT_SOURCE_DIR})
