cmake_minimum_required(VERSION 3.21)
project(relent VERSION 0.2.0 DESCRIPTION "Divergences between probability distributions" LANGUAGES CXX)

option(RELENT_BUILD_CLI "Build the command line" ${PROJECT_IS_TOP_LEVEL})
option(RELENT_BUILD_TESTS "Build the tests and examples" ${PROJECT_IS_TOP_LEVEL})
option(RELENT_BUILD_MPI "Build relent::mpi and relent-mpi" OFF)
option(RELENT_BUILD_PYTHON "Build the Python package" OFF)
option(RELENT_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(RELENT_INSTALL "Make install rules" ${PROJECT_IS_TOP_LEVEL})
option(RELENT_UNITY "Compile each folder as one translation unit" ON)
option(RELENT_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(RELENT_FUZZ "Build the libFuzzer targets, with clang and the sanitizers" OFF)

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow)
  # g++ 12 reports overlap and overflow in any "text" + std::string (GCC bug 105329).
  add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-stringop-overflow;-Wno-array-bounds>")
  add_link_options($<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
  # On Arm, g++ notes each argument that versions before 10.1 passed in another way.
  add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
include(cmake/arithmetic.cmake)
# g++ collects its garbage only above this many kB, which shortens the build and changes no code.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)

set(sanitizers "")
if(RELENT_SANITIZE OR RELENT_FUZZ)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow)
  add_compile_options(${sanitizers} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
endif()

include(cmake/dependencies.cmake)

# What code needs in order to include the library's private headers.
add_library(relent_internals INTERFACE)
target_include_directories(relent_internals INTERFACE
  ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
target_compile_features(relent_internals INTERFACE cxx_std_20)
# Kernels are built for these instruction sets alone. They rely on vectors of a fixed size, and each
# further set would lengthen the build for the sake of few processors. After 1.0.3, Highway's
# HWY_NEON is no longer the baseline of Arm, but adds AES to it.
set(neon HWY_NEON_WITHOUT_AES)
if(hwy_VERSION VERSION_LESS 1.0.4)
  set(neon HWY_NEON)
endif()
target_compile_definitions(relent_internals INTERFACE EIGEN_DONT_PARALLELIZE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|${neon}|HWY_EMU128|HWY_SCALAR))")
# With a namespace of its own, our Eigen cannot be swapped by the linker for a program's instances
# of the same templates, which other flags give other bits and another alignment.
target_compile_definitions(relent_internals INTERFACE Eigen=relent_eigen)
target_link_libraries(relent_internals INTERFACE Boost::headers Eigen3::Eigen)

function(relent_library_interface target)
  target_sources(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src/version.cpp)
  target_compile_definitions(${target} PRIVATE RELENT_VERSION="${PROJECT_VERSION}")
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_options(${target} PUBLIC ${sanitizers})
  target_link_libraries(${target} PRIVATE hwy::hwy OpenMP::OpenMP_CXX)
endfunction()

add_library(relent)
add_library(relent::relent ALIAS relent)
relent_library_interface(relent)
# Sources keep working from release to release, but the binary interface may change.
set(library_properties POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
set_target_properties(relent PROPERTIES ${library_properties})
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # A shared relent calls its own instances of inline functions, and never the program's.
  target_link_options(relent PRIVATE LINKER:-Bsymbolic-functions)
endif()

include(cmake/precompile.cmake)
include(cmake/unity.cmake)
include(cmake/folders.cmake)

if(RELENT_BUILD_CLI)
  add_subdirectory(src/cli)
endif()
if(RELENT_BUILD_MPI)
  add_subdirectory(mpi)
endif()
if(RELENT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(RELENT_INSTALL)
  include(cmake/install.cmake)
endif()
if(RELENT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(RELENT_BUILD_TESTS OR RELENT_FUZZ)
  add_subdirectory(fuzz)
endif()
if(RELENT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  if(NOT CMAKE_CROSSCOMPILING)
    add_subdirectory(examples)
  endif()
endif()
