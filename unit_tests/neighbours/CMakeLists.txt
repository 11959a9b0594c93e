file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
unfray_add_tests(neighbours ${tests})
