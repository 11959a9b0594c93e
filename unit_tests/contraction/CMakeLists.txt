unfray_add_tests(contraction
  accuracy_test.cpp call_rules_test.cpp contract_test.cpp einsum_test.cpp output_test.cpp random_network.cpp
  random_test.cpp schedule_test.cpp tensor_test.cpp)
