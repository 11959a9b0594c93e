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

set(UNFRAY_TESTS_MATCHING "TEST" CACHE STRING "A regular expression: only the test files that hold it are built")

# One program for each family, since starting Kokkos on a GPU takes longer than most tests.
function(unfray_add_tests family)
  file(GLOB candidates CONFIGURE_DEPENDS ${family}/*_test.cpp)
  foreach(source IN LISTS candidates)
    file(STRINGS ${source} found REGEX "${UNFRAY_TESTS_MATCHING}" LIMIT_COUNT 1)
    if(found)
      list(APPEND tests ${source})
    endif()
  endforeach()
  if(tests)
    add_executable(test_${family} ${tests} ${ARGN})
    set_target_properties(test_${family} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${family})
    target_link_libraries(test_${family} PRIVATE unfray_test_support)
    add_test(NAME ${family} COMMAND test_${family} --gtest_brief=1 --gtest_filter=-Huge*)
  endif()
endfunction()

unfray_add_tests(combinations)
unfray_add_tests(contraction contraction/random_network.cpp)
unfray_add_tests(core)
unfray_add_tests(lists)
unfray_add_tests(neighbours)
unfray_add_tests(sort sort/oracle.cpp)
