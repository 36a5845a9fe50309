set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI 3 REQUIRED COMPONENTS CXX)

add_library(relent_mpi communicator.cpp)
add_library(relent::mpi ALIAS relent_mpi)
set_target_properties(relent_mpi PROPERTIES EXPORT_NAME mpi ${library_properties})
target_link_libraries(relent_mpi PUBLIC relent::relent MPI::MPI_CXX)

if(RELENT_BUILD_CLI)
  add_executable(relent_mpi_cli main.cpp)
  set_target_properties(relent_mpi_cli PROPERTIES OUTPUT_NAME relent-mpi)
  target_link_libraries(relent_mpi_cli PRIVATE relent_commands relent::mpi)
endif()
