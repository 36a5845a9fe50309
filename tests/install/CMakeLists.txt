add_test(NAME install.find_package
  COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/find_package.sh ${PROJECT_BINARY_DIR})
set_tests_properties(install.find_package PROPERTIES
  LABELS install
  ENVIRONMENT "CMAKE=${CMAKE_COMMAND};CMAKE_GENERATOR=${CMAKE_GENERATOR};CXX=${CMAKE_CXX_COMPILER}")
