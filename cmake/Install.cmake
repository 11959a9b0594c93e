include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/unfray)
configure_package_config_file(cmake/unfrayConfig.cmake.in unfrayConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(unfrayConfigVersion.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS unfray EXPORT unfrayTargets FILE_SET HEADERS)
install(EXPORT unfrayTargets NAMESPACE unfray:: DESTINATION ${package_dir})
if(UNFRAY_ENABLE_MPI)
  install(TARGETS unfray_mpi EXPORT unfrayMpiTargets FILE_SET HEADERS)
  install(EXPORT unfrayMpiTargets NAMESPACE unfray:: DESTINATION ${package_dir})
endif()
install(FILES ${PROJECT_BINARY_DIR}/unfrayConfig.cmake ${PROJECT_BINARY_DIR}/unfrayConfigVersion.cmake
  cmake/Flags.cmake DESTINATION ${package_dir})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/unfray)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  include(CPack)
endif()
