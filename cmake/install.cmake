include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/relent)
get_target_property(library_type relent TYPE)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})

function(relent_install component library program)
  install(TARGETS ${library} EXPORT ${component}-targets COMPONENT ${component}
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${component}-targets NAMESPACE relent:: DESTINATION ${package_dir} COMPONENT ${component})
  if(RELENT_BUILD_CLI)
    install(TARGETS ${program} COMPONENT ${component})
    if(BUILD_SHARED_LIBS)
      set_target_properties(${program} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
    endif()
  endif()
endfunction()

if(PROJECT_IS_TOP_LEVEL AND RELENT_BUILD_CLI)
  # `scripts/run` leaves out the networks, so the whole library may be missing or out of date.
  install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" --build \"${PROJECT_BINARY_DIR}\"
    --target relent COMMAND_ERROR_IS_FATAL ANY)" COMPONENT relent)
endif()
relent_install(relent relent relent_cli)
install(DIRECTORY include/relent TYPE INCLUDE COMPONENT relent PATTERN mpi.hpp EXCLUDE)
install(FILES README.md TYPE DOC COMPONENT relent)
install(DIRECTORY docs TYPE DOC COMPONENT relent)
if(RELENT_BUILD_CLI)
  install(FILES ${PROJECT_BINARY_DIR}/relent.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT relent)
endif()

if(RELENT_BUILD_MPI)
  relent_install(mpi relent_mpi relent_mpi_cli)
  install(FILES include/relent/mpi.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/relent COMPONENT mpi)
  if(BUILD_SHARED_LIBS)
    set_target_properties(relent_mpi PROPERTIES INSTALL_RPATH "$ORIGIN")
  endif()
endif()

configure_package_config_file(cmake/relent-config.cmake.in relent-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(relent-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES
  ${PROJECT_BINARY_DIR}/relent-config.cmake
  ${PROJECT_BINARY_DIR}/relent-config-version.cmake
  DESTINATION ${package_dir} COMPONENT relent)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
