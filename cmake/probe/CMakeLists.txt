# Tells cmake/run which packages CMake finds on this machine.
cmake_minimum_required(VERSION 3.25)
project(probe LANGUAGES CXX)

find_package(Kokkos 4.5 QUIET)
find_package(GTest QUIET)
find_package(benchmark QUIET)
foreach(package IN ITEMS Kokkos GTest benchmark)
  if(${package}_FOUND)
    message(STATUS "has ${package}")
  endif()
endforeach()
