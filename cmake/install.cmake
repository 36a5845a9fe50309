include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/relent)
get_target_property(library_type relent TYPE)

install(TARGETS relent EXPORT relent-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/relent TYPE INCLUDE)
install(EXPORT relent-targets NAMESPACE relent:: DESTINATION ${package_dir})

configure_package_config_file(cmake/relent-config.cmake.in relent-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(relent-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/relent-config.cmake
  ${PROJECT_BINARY_DIR}/relent-config-version.cmake
  DESTINATION ${package_dir})
