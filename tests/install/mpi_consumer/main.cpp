#include <iostream>
#include <relent/mpi.hpp>
#include <relent/relent.hpp>
#include <stdexcept>
#include <string_view>

namespace {

using namespace relent;

bool gives_the_bits_of_one_process(Team& world) {
  EstimateOptions options{.method = Method::mc, .n_samples = 2'000'000, .seed = 1};
  const double alone = kl_divergence(Normal(), Laplace(), options).value();
  options.team = &world;
  return kl_divergence(Normal(), Laplace(), options).value() == alone;
}

bool hears_of_an_exception_on_the_last_rank(Team& world) {
  const auto fail = [&](const Progress&) {
    return world.rank() + 1 < world.size() ? true : throw std::runtime_error("the disk is full");
  };
  try {
    kl_divergence(Normal(), Laplace(),
                  {.n_samples = limits::samples, .progress = fail, .team = &world});
  } catch (const std::runtime_error& error) {
    return std::string_view(error.what()).ends_with("the disk is full");
  }
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  int provided = 0;
  // The test gives one rank an argument, to see that all are then refused.
  MPI_Init_thread(&argc, &argv, argc > 1 ? MPI_THREAD_SINGLE : MPI_THREAD_FUNNELED, &provided);
  bool good = true;
  try {
    mpi::Communicator world(MPI_COMM_WORLD);
    good = hears_of_an_exception_on_the_last_rank(world) && gives_the_bits_of_one_process(world);
    std::cout << "rank " << world.rank() << (good ? " agrees\n" : " does not agree\n");
  } catch (const std::invalid_argument& refusal) {
    std::cout << refusal.what() << '\n';
  }
  MPI_Finalize();
  return good ? 0 : 1;
}
