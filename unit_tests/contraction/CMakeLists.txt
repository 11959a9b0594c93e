unfray_add_tests(contraction
  contract_test.cpp
  random_network.cpp random_test.cpp)
