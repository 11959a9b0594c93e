add_library(unfray axes.cpp error.cpp host_memory.cpp instances.cpp overlap.cpp solo_scratch.cpp version.cpp)
add_library(unfray::unfray ALIAS unfray)
add_subdirectory(contraction)

configure_file(../cmake/config.hpp.in include/unfray/config.hpp)
file(GLOB_RECURSE headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/*.hpp)
set(mpi_headers ${headers})
list(FILTER mpi_headers INCLUDE REGEX "/include/unfray/mpi[./]")
list(REMOVE_ITEM headers ${mpi_headers})
if(UNFRAY_ENABLE_MPI)
  add_subdirectory(mpi)
endif()
target_sources(unfray PUBLIC
  FILE_SET HEADERS
  BASE_DIRS ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_BINARY_DIR}/include
  FILES ${headers} ${CMAKE_CURRENT_BINARY_DIR}/include/unfray/config.hpp)

target_compile_features(unfray PUBLIC cxx_std_20)
if(Kokkos_COMPILE_LANGUAGE MATCHES "CUDA|HIP")
  string(TOLOWER ${Kokkos_COMPILE_LANGUAGE}_std_20 feature)
  target_compile_features(unfray PUBLIC ${feature})
endif()
target_link_libraries(unfray PUBLIC Kokkos::kokkos ${unfray_kokkos_kernels})
set_target_properties(unfray PROPERTIES
  CXX_EXTENSIONS OFF
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
