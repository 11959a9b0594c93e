unfray_add_tests(sort oracle.cpp keys_test.cpp lists_test.cpp orders_test.cpp values_test.cpp bin_sort_test.cpp
  call_rules_test.cpp memory_test.cpp)
