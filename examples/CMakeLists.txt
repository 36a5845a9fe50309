find_package(ZLIB REQUIRED)
set(fashion_mnist_libraries ZLIB::ZLIB)
set(fashion_mnist_test_arguments --short)

# Each source file is a program and a test.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE relent::relent ${${name}_libraries})
  add_test(NAME examples.${name} COMMAND example_${name} ${${name}_test_arguments})
  set_tests_properties(examples.${name} PROPERTIES LABELS examples)
endforeach()
