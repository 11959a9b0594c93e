# Python loads it at run time, whatever the rest is built as.
if(UNFRAY_ENABLE_PYTHON)
  set(kind SHARED)
endif()
add_library(unfray_c ${kind} call.cc einsum.cc sort.cc tuples.cc)
add_library(unfray::c ALIAS unfray_c)

find_package(Threads REQUIRED)
target_link_libraries(unfray_c PRIVATE unfray ${CMAKE_THREAD_LIBS_INIT})
target_sources(unfray_c PUBLIC
  FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${PROJECT_SOURCE_DIR}/include/unfray/unfray.h)
set_target_properties(unfray_c PROPERTIES
  EXPORT_NAME c
  CXX_EXTENSIONS OFF
  POSITION_INDEPENDENT_CODE ON
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
  # Programs in other languages know nothing of Kokkos, so the library itself says where that is.
  INSTALL_RPATH_USE_LINK_PATH ON)
set_property(TARGET unfray_c APPEND PROPERTY INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>)
# The link path leaves out a Kokkos within the checkout, where cmake/run unpacks one.
get_target_property(kokkos_is_installed Kokkos::kokkoscore IMPORTED)
if(kokkos_is_installed)
  set_property(TARGET unfray_c APPEND PROPERTY INSTALL_RPATH $<TARGET_FILE_DIR:Kokkos::kokkoscore>)
endif()

install(TARGETS unfray_c EXPORT unfrayTargets FILE_SET HEADERS)
