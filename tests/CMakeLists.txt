find_package(doctest CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(relent_test_support OBJECT ${support_sources})
target_include_directories(relent_test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
set_property(SOURCE support/reference_table.cpp PROPERTY COMPILE_DEFINITIONS
  RELENT_TEST_DATA_DIR="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(relent_test_support PUBLIC
  relent::relent relent_internals doctest::doctest hwy::hwy OpenMP::OpenMP_CXX)
target_link_libraries(relent_test_support PRIVATE nlohmann_json::nlohmann_json)
# The time goes into the library, so optimising the tests' own code only slows the build.
target_compile_options(relent_test_support PUBLIC -O0)
relent_precompile(relent_test_support <filesystem> <fstream> <iostream> <random>
  <doctest/doctest.h> <relent/relent.hpp>)
# It configures doctest before it includes it.
set_property(SOURCE support/main.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)

# A folder is a program and a ctest label, and each *_test.cpp in it is a ctest test.
function(relent_add_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(NOT sources)
    return()
  endif()
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE relent_test_support)
  relent_reuse_precompiled(test_${folder} relent_test_support)
  list(FILTER sources INCLUDE REGEX "_test\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM stem)
    string(REGEX REPLACE "_test$" "" name ${stem})
    add_test(NAME ${folder}.${name} COMMAND test_${folder} --source-file=*/${stem}.cpp)
    set_tests_properties(${folder}.${name} PROPERTIES
      LABELS ${folder} FAIL_REGULAR_EXPRESSION "test cases: +0 ")
  endforeach()
endfunction()

foreach(folder IN ITEMS core math random distributions divergences io tensor nn reference laws api)
  relent_add_tests(${folder})
endforeach()
add_test(NAME api.names COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/api/names.py)
set_tests_properties(api.names PROPERTIES LABELS api)

if(RELENT_BUILD_CLI)
  relent_add_tests(cli)
  add_dependencies(test_cli relent_cli)
  set(cli_libraries $<TARGET_FILE:relent_commands> $<TARGET_FILE:relent_tables>)
  set_tests_properties(cli.interrupt PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED: there is no pseudo-terminal")
  # AddressSanitizer cannot start under a cap on memory.
  set_tests_properties(cli.memory PROPERTIES DISABLED ${RELENT_SANITIZE})
  target_link_libraries(test_cli PRIVATE relent_tables nlohmann_json::nlohmann_json)
  target_compile_definitions(test_cli PRIVATE RELENT_PROGRAM="$<TARGET_FILE:relent_cli>")
endif()

# Open MPI's settings for several ranks on this machine alone, as any user and on any number of cores.
set(local_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
  OMPI_MCA_orte_execute_quiet=1 OMPI_MCA_odls_base_sigkill_timeout=0 MPIEXEC=${MPIEXEC_EXECUTABLE})
# Open MPI does not free all its memory at exit.
list(APPEND local_mpi ASAN_OPTIONS=detect_leaks=0)

if(RELENT_BUILD_MPI AND RELENT_BUILD_CLI)
  foreach(name IN ITEMS same_bits one_voice)
    add_test(NAME mpi.${name} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/mpi/${name}.sh
      $<TARGET_FILE:relent_cli> $<TARGET_FILE:relent_mpi_cli>)
    set_tests_properties(mpi.${name} PROPERTIES LABELS mpi ENVIRONMENT "${local_mpi}" TIMEOUT 600)
  endforeach()
endif()

# The sanitizers' shadow memory is more than qemu can map.
find_program(QEMU qemu-x86_64)
if(QEMU AND RELENT_BUILD_CLI AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT RELENT_SANITIZE)
  # These have SSE3, SSE4.2 and AVX2 at most.
  foreach(processor IN ITEMS qemu64 Nehalem Haswell)
    add_test(NAME processors.${processor} COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/processors/emulated.sh
      ${QEMU} ${processor} $<TARGET_FILE_DIR:relent_cli>)
    set_tests_properties(processors.${processor} PROPERTIES LABELS processors)
  endforeach()
endif()

if(RELENT_INSTALL)
  add_subdirectory(install)
endif()

if(RELENT_BUILD_PYTHON)
  add_executable(test_run_layer pytests/run_layer.cpp)
  target_link_libraries(test_run_layer PRIVATE relent::relent relent_internals)
  target_compile_options(test_run_layer PRIVATE -O0)
  file(GLOB sources CONFIGURE_DEPENDS pytests/*_test.py api/*_test.py)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    string(REGEX REPLACE "_test$" "" name ${name})
    set(path ${PROJECT_BINARY_DIR}/python)
    if(name MATCHES ^uqpy)
      string(APPEND path :${PROJECT_BINARY_DIR}/venv/uqpy)
    endif()
    add_test(NAME python.${name} COMMAND ${Python_EXECUTABLE} -m pytest -q ${source})
    # pytest ends with 5 if a module was skipped whole.
    set_tests_properties(python.${name} PROPERTIES LABELS python SKIP_RETURN_CODE 5
      ENVIRONMENT "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1;RELENT_RUN_LAYER=$<TARGET_FILE:test_run_layer>;PYTHONPATH=${path};PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache")
  endforeach()
endif()

add_subdirectory(docs)
add_test(NAME layers COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/layers.sh)
add_test(NAME clashes COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/clashes.py
  ${CMAKE_NM} $<TARGET_FILE:relent> ${cli_libraries})
