find_package(benchmark REQUIRED)

add_library(unfray_perf_harness OBJECT harness/case.cpp harness/main.cpp harness/measure.cpp harness/report.cpp)
target_include_directories(unfray_perf_harness PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(unfray_perf_harness PUBLIC unfray::unfray benchmark::benchmark)

# The commit is read when CMake runs, so a new commit must make it run again.
execute_process(COMMAND git describe --always --dirty --abbrev=12 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
file(GLOB git_log ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${git_log})
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
set(flags ${CMAKE_CXX_FLAGS_${build_type}})
configure_file(harness/build_info.cpp.in build_info.cpp @ONLY)
target_sources(unfray_perf_harness PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/build_info.cpp)

add_executable(unfray-perf)
target_link_libraries(unfray-perf PRIVATE unfray_perf_harness)
set_target_properties(unfray-perf PROPERTIES
  INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS unfray-perf)
add_test(NAME perf_quick COMMAND unfray-perf --quick)

add_executable(perf_wrong_case harness/wrong_case.cpp)
target_link_libraries(perf_wrong_case PRIVATE unfray_perf_harness)

# The target perf_FAMILY is the same program with one family's cases, which is quicker to rebuild.
function(unfray_add_perf_cases family)
  add_library(unfray_perf_${family} OBJECT ${ARGN})
  target_link_libraries(unfray_perf_${family} PUBLIC unfray_perf_harness)
  target_link_libraries(unfray-perf PRIVATE unfray_perf_${family})
  add_executable(perf_${family} EXCLUDE_FROM_ALL)
  target_link_libraries(perf_${family} PRIVATE unfray_perf_${family} unfray_perf_harness)
endfunction()

add_subdirectory(lists)
add_subdirectory(combinations)
add_subdirectory(contraction)
add_subdirectory(sort)
add_subdirectory(neighbours)
if(UNFRAY_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
