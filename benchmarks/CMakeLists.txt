# A source here is a benchmark, and one in support/ is a program that a Python benchmark runs.
file(GLOB sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
add_custom_target(relent_benchmarks)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(bench_${name} ${source})
  target_link_libraries(bench_${name} PRIVATE relent::relent)
  add_dependencies(relent_benchmarks bench_${name})
endforeach()
