cmake_minimum_required(VERSION 3.21)
project(relent VERSION 0.1.0 DESCRIPTION "Divergences between probability distributions" LANGUAGES CXX)

option(RELENT_BUILD_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(RELENT_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Boost 1.74 CONFIG REQUIRED)
find_package(Eigen3 CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS distributions/*.cpp src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(relent ${library_sources})
add_library(relent::relent ALIAS relent)
set_target_properties(relent PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(relent PUBLIC cxx_std_20)
target_include_directories(relent PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# What code needs in order to include the library's private headers.
add_library(relent_internals INTERFACE)
target_include_directories(relent_internals INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
# Contraction would let the compiler change bits, so fused multiply-adds are written by hand.
target_compile_options(relent_internals INTERFACE -ffp-contract=off -fno-math-errno)
target_compile_definitions(relent_internals INTERFACE EIGEN_DONT_PARALLELIZE)
target_link_libraries(relent_internals INTERFACE Boost::headers Eigen3::Eigen)
target_link_libraries(relent PRIVATE $<BUILD_INTERFACE:relent_internals> hwy::hwy OpenMP::OpenMP_CXX)
set_property(SOURCE src/core/version.cpp PROPERTY COMPILE_DEFINITIONS RELENT_VERSION="${PROJECT_VERSION}")

if(RELENT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
