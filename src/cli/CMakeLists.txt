find_package(CLI11 CONFIG REQUIRED)
add_subdirectory(tables)

file(GLOB cli_sources CONFIGURE_DEPENDS *.cpp)
add_executable(relent_cli ${cli_sources})
set_target_properties(relent_cli PROPERTIES OUTPUT_NAME relent)
target_link_libraries(relent_cli PRIVATE relent_tables CLI11::CLI11 nlohmann_json::nlohmann_json)
# The time goes into the library, so optimising CLI11 and the JSON writer further only slows the build.
target_compile_options(relent_cli PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
relent_precompile(relent_cli <filesystem> <iostream>)

if(RELENT_INSTALL)
  install(TARGETS relent_cli)
  if(BUILD_SHARED_LIBS)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(relent_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
  endif()
endif()
