file(GLOB cases CONFIGURE_DEPENDS *.cpp)
unfray_add_perf_cases(contraction ${cases})
