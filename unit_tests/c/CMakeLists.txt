# A user's project in C and Fortran, built against an install with UNFRAY_ENABLE_C.
cmake_minimum_required(VERSION 3.25)
project(calls_unfray LANGUAGES C CXX Fortran)

find_package(unfray REQUIRED)
enable_testing()
set(CMAKE_C_STANDARD 99)
set(examples ${CMAKE_CURRENT_SOURCE_DIR}/../../docs/examples)

foreach(source IN ITEMS calls.c own_kokkos.cpp ${examples}/from_c.c ${examples}/from_fortran.f90)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unfray::c)
  add_test(NAME ${name} COMMAND ${name})
endforeach()
target_link_libraries(own_kokkos PRIVATE Kokkos::kokkos)
