#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <relent/mpi.hpp>
#include <relent/tensor.hpp>
#include <stdexcept>
#include <thread>

#include "program.hpp"

namespace {

/// Ranks that are not bound to cores would each start a thread for every core of their machine.
void share_cores() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int ranks = 1;
  MPI_Comm_size(machine, &ranks);
  MPI_Comm_free(&machine);
  if (std::getenv("OMP_NUM_THREADS") == nullptr) {
    const relent::Index share = std::thread::hardware_concurrency() / ranks;
    relent::set_threads(std::clamp<relent::Index>(share, 1, relent::get_threads()));
  }
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  share_cores();
  int status = EXIT_FAILURE;
  try {
    relent::mpi::Communicator world;
    status = relent::cli::run_program({argv + 1, argv + argc}, &world);
  } catch (const std::invalid_argument& too_low_a_thread_level) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) {
      std::cerr << "relent: " << too_low_a_thread_level.what() << '\n';
    }
  }
  // The launcher kills all when one ends with an error, so none ends until rank 0 has spoken.
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
