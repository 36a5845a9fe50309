string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
function(relent_add_install_test name label)
  add_test(NAME ${label}.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/${ARGN})
  set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} RESOURCE_LOCK install ENVIRONMENT
    "CMAKE=${CMAKE_COMMAND};CPACK=${CMAKE_CPACK_COMMAND};CMAKE_GENERATOR=${generator};CONFIG=$<CONFIG>;CXX=${CMAKE_CXX_COMPILER};${local_mpi}")
endfunction()

relent_add_install_test(find_package install find_package.sh ${PROJECT_BINARY_DIR} consumer)
if(RELENT_BUILD_MPI)
  relent_add_install_test(find_package mpi find_package.sh ${PROJECT_BINARY_DIR} mpi_consumer)
  # It is never built here, but clang-tidy needs its flags.
  add_library(mpi_consumer_for_lint OBJECT EXCLUDE_FROM_ALL mpi_consumer/main.cpp)
  target_link_libraries(mpi_consumer_for_lint PRIVATE relent::mpi)
endif()
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS AND RELENT_BUILD_CLI AND PROJECT_IS_TOP_LEVEL)
  relent_add_install_test(deb install deb.sh ${PROJECT_BINARY_DIR})
endif()
