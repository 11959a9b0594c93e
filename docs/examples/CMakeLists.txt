# Each example checks its own result. One that exits with 77 lacked its input.
file(GLOB examples CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS examples)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE unfray::unfray)
  add_test(NAME example_${name} COMMAND example_${name} ${UNFRAY_EVENTS_DIR})
  set_tests_properties(example_${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
