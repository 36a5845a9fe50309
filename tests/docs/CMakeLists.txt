set(snippets ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/snippets.py)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
add_custom_command(OUTPUT snippets.cpp COMMAND ${snippets} generate snippets.cpp DEPENDS snippets.py ${pages})
add_executable(test_docs ${CMAKE_CURRENT_BINARY_DIR}/snippets.cpp)
target_link_libraries(test_docs PRIVATE relent::relent)
target_compile_options(test_docs PRIVATE -O0 -Wno-unused-variable)
# Snippets write files, and one reads back what it wrote.
add_test(NAME docs.cpp COMMAND bash -c [[cd "$(mktemp -d)" && trap 'rm -r "$PWD"' EXIT && "$0"]] $<TARGET_FILE:test_docs>)
set_tests_properties(docs.cpp PROPERTIES LABELS docs)

if(RELENT_BUILD_CLI)
  add_test(NAME docs.commands COMMAND ${snippets} check $<TARGET_FILE:relent_cli>)
  set_tests_properties(docs.commands PROPERTIES LABELS docs)
endif()
