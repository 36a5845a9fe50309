find_package(Iconv REQUIRED)

# The readers of sample files. libcsv is under the LGPL, so they stay out of the library.
file(GLOB table_sources CONFIGURE_DEPENDS *.cpp)
add_library(relent_tables STATIC)
relent_sources(relent_tables ${table_sources})
relent_compile_at(relent_tables -O2)
target_include_directories(relent_tables INTERFACE ${PROJECT_SOURCE_DIR}/src PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(relent_tables PUBLIC relent_for_cli
  PRIVATE FastFloat::fast_float Iconv::Iconv ${CSV_LIBRARY})
