find_package(GTest REQUIRED)

add_library(unfray_test_support OBJECT
  support/main.cpp support/call_log.cpp support/failing_allocation.cpp support/overlap_table.cpp support/small_stack.cpp)
target_include_directories(unfray_test_support PUBLIC ${PROJECT_SOURCE_DIR}/unit_tests ${PROJECT_SOURCE_DIR}/docs)
target_compile_definitions(unfray_test_support PUBLIC UNFRAY_EVENTS_DIR="${UNFRAY_EVENTS_DIR}")
target_link_libraries(unfray_test_support PUBLIC unfray::unfray GTest::gtest)

set(UNFRAY_GPU_ON_HOST "" CACHE STRING "A GPU, such as sm_90, whose configuration the tests run on the host")
if(UNFRAY_GPU_ON_HOST)
  find_package(Boost REQUIRED CONFIG COMPONENTS context)
  target_compile_definitions(unfray PUBLIC
    UNFRAY_GPU=${UNFRAY_GPU_ON_HOST} "UNFRAY_GPU_STAND_IN=<support/gpu_on_host/runtime.hpp>")
  target_include_directories(unfray PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
  target_sources(unfray_test_support PRIVATE support/gpu_on_host/device_memory.cpp support/gpu_on_host/fibers.cpp)
  target_link_libraries(unfray_test_support PUBLIC Boost::context)
endif()

# One program for each family, since starting Kokkos on a GPU takes longer than most tests.
function(unfray_add_tests family)
  add_executable(test_${family} ${ARGN})
  target_link_libraries(test_${family} PRIVATE unfray_test_support)
  add_test(NAME ${family} COMMAND test_${family} --gtest_brief=1 --gtest_filter=-Huge*)
endfunction()

add_subdirectory(core)
add_subdirectory(lists)
add_subdirectory(combinations)
add_subdirectory(contraction)
add_subdirectory(sort)
add_subdirectory(neighbours)
