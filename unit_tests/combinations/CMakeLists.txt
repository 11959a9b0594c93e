unfray_add_tests(combinations
  call_rules_test.cpp consumers_test.cpp degenerate_test.cpp errors_test.cpp indices_test.cpp physics_test.cpp
  promises_test.cpp walk_test.cpp)
