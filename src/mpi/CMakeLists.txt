add_library(unfray_mpi cuts.cc describe.cc rankings.cc ranks.cc)
add_library(unfray::mpi ALIAS unfray_mpi)
target_sources(unfray_mpi PUBLIC FILE_SET HEADERS BASE_DIRS ${PROJECT_SOURCE_DIR}/include FILES ${mpi_headers})
target_link_libraries(unfray_mpi PUBLIC unfray::unfray MPI::MPI_CXX)
# In an object of its own, so that the tests can link one for another MPI in its place.
set_source_files_properties(ranks.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_target_properties(unfray_mpi PROPERTIES
  EXPORT_NAME mpi
  CXX_EXTENSIONS OFF
  POSITION_INDEPENDENT_CODE ON
  INSTALL_RPATH $ORIGIN
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
