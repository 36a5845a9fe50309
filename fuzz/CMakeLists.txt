# Any compiler can build a target's source, which lets scripts/lint check it. Only clang links one.
file(GLOB fuzz_sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${fuzz_sources})
  cmake_path(GET source STEM name)
  if(RELENT_FUZZ)
    add_executable(fuzz_${name} ${source})
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(fuzz_${name} PRIVATE
    relent::relent relent_internals $<TARGET_NAME_IF_EXISTS:relent_tables>)
endforeach()

if(RELENT_FUZZ)
  # Optimising instrumented code takes most of the build, so only the readers are optimised.
  target_compile_options(relent_headers PUBLIC -fsanitize=fuzzer-no-link -O0 -DHWY_COMPILE_ONLY_STATIC)
  foreach(reader relent_core relent_spec relent_checkpoint)
    get_target_property(sources ${reader} SOURCES)
    set_source_files_properties(${sources} TARGET_DIRECTORY ${reader}
      PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
  if(TARGET relent_tables)
    target_compile_options(relent_tables PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endif()
