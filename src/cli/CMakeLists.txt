add_subdirectory(tables)

# Bulk output spends its time in these files, so they alone get more than the least optimisation.
file(GLOB format_sources json.cpp sample_formats.cpp values.cpp)
add_library(relent_formats OBJECT)
relent_sources(relent_formats ${format_sources})
relent_compile_at(relent_formats -O1)
target_link_libraries(relent_formats PRIVATE relent_for_cli nlohmann_json::nlohmann_json)

# All that relent and relent-mpi share.
file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM cli_sources ${format_sources} ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(relent_commands STATIC)
relent_sources(relent_commands ${cli_sources})
target_include_directories(relent_commands INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(relent_commands PUBLIC relent_for_cli PRIVATE relent_formats relent_tables CLI11::CLI11)
# -O0 compiles no faster, and the linker would give the library its unoptimised inline functions.
relent_compile_at(relent_commands -Og)

add_executable(relent_cli main.cpp)
set_target_properties(relent_cli PROPERTIES OUTPUT_NAME relent)
target_link_libraries(relent_cli PRIVATE relent_commands)

add_executable(relent_manual manual/main.cpp)
target_link_libraries(relent_manual PRIVATE relent_commands)
add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/relent.1
  COMMAND relent_manual > ${PROJECT_BINARY_DIR}/relent.1 DEPENDS relent_manual)
add_custom_target(relent_man_page DEPENDS ${PROJECT_BINARY_DIR}/relent.1)
if(RELENT_INSTALL)
  add_dependencies(relent_cli relent_man_page)
endif()
