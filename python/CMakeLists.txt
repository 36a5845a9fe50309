execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(relent_python NB_SUPPRESS_WARNINGS NOMINSIZE)
# Our warnings are not for nanobind's own sources.
target_compile_options(nanobind-static PRIVATE -w)
file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
relent_sources(relent_python ${sources})
target_link_libraries(relent_python PRIVATE relent::relent relent_internals)
# With its symbols hidden, the library cannot clash with another copy of itself in the process.
target_link_options(relent_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/relent)
set_target_properties(relent_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS relent_python LIBRARY DESTINATION relent COMPONENT python)
  install(TARGETS relent_cli RUNTIME DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
  include(notices.cmake)
  return()
endif()

# Links to the sources make this build folder a place from which `relent` can be imported.
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/relent
  relent/*.py relent/*.pyi relent/py.typed relent/_adapters)
foreach(entry IN LISTS entries)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/relent/${entry} ${package}/${entry} SYMBOLIC)
endforeach()
