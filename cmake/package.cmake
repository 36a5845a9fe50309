# `cpack` makes the Debian package relent, and relent-mpi if that was built.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The relent maintainers" CACHE STRING "The Maintainer of the Debian packages")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS ${PROJECT_BINARY_DIR})

set(CPACK_DEBIAN_RELENT_PACKAGE_NAME relent)
set(CPACK_DEBIAN_RELENT_DESCRIPTION "The command line, the C++ library and its headers.")
if(NOT BUILD_SHARED_LIBS)
  # Users of the static library link Highway themselves.
  set(CPACK_DEBIAN_RELENT_PACKAGE_DEPENDS libhwy-dev)
endif()

set(CPACK_DEBIAN_MPI_PACKAGE_NAME relent-mpi)
set(CPACK_DEBIAN_MPI_DESCRIPTION "The command line and the library that share work over MPI.")
set(CPACK_DEBIAN_MPI_PACKAGE_DEPENDS "relent (= ${PROJECT_VERSION}), openmpi-bin, libopenmpi-dev")

include(CPack)
