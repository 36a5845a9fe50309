#include <limits>
#include <relent/mpi.hpp>
#include <stdexcept>

namespace relent::mpi {
namespace {

bool holds(int (*question)(int*)) {
  int answer = 0;
  question(&answer);
  return answer != 0;
}

int ask(int (*question)(MPI_Comm, int*), MPI_Comm communicator) {
  if (!holds(MPI_Initialized) || holds(MPI_Finalized)) {
    throw std::invalid_argument(
        "mpi: a Communicator is made between MPI_Init_thread and MPI_Finalize");
  }
  if (communicator == MPI_COMM_NULL) {
    throw std::invalid_argument("mpi: the communicator is MPI_COMM_NULL");
  }
  int answer = 0;
  question(communicator, &answer);
  return answer;
}

int length_of(const std::string& message, MPI_Comm communicator) {
  // Rounds are sized to stay far below this.
  if (message.size() > std::numeric_limits<int>::max()) {
    MPI_Abort(communicator, MPI_ERR_COUNT);
  }
  return static_cast<int>(message.size());
}

std::string receive(Index source, MPI_Comm communicator) {
  MPI_Status status;
  MPI_Probe(static_cast<int>(source), 0, communicator, &status);
  int length = 0;
  MPI_Get_count(&status, MPI_BYTE, &length);
  std::string message(length, '\0');
  MPI_Recv(message.data(), length, MPI_BYTE, status.MPI_SOURCE, 0, communicator, &status);
  return message;
}

}  // namespace

Communicator::Communicator(MPI_Comm communicator)
    : Team(ask(MPI_Comm_rank, communicator), ask(MPI_Comm_size, communicator)) {
  // The ranks share their lowest level, so that all throw or none does.
  int thread_level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&thread_level);
  MPI_Allreduce(MPI_IN_PLACE, &thread_level, 1, MPI_INT, MPI_MIN, communicator);
  if (thread_level < MPI_THREAD_FUNNELED) {
    throw std::invalid_argument(
        "mpi: a rank has only MPI_THREAD_SINGLE, but relent runs threads; MPI_Init_thread must "
        "provide MPI_THREAD_FUNNELED or more");
  }
  MPI_Comm_dup(communicator, &own_);
  // After a lost message the ranks could not agree even on an error.
  MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
}

Communicator::~Communicator() {
  if (!holds(MPI_Finalized)) {
    MPI_Comm_free(&own_);
  }
}

// MPI_Allreduce needs parts of one size, so they are joined up a binomial tree and then broadcast.
std::string Communicator::reduce(std::string part, const Join& join) noexcept {
  for (Index step = 1; step < size(); step *= 2) {
    if ((rank() & step) != 0) {
      MPI_Send(part.data(), length_of(part, own_), MPI_BYTE, static_cast<int>(rank() - step), 0,
               own_);
      break;
    }
    if (rank() + step < size()) {
      part = join(part, receive(rank() + step, own_));
    }
  }
  int length = length_of(part, own_);
  MPI_Bcast(&length, 1, MPI_INT, 0, own_);
  part.resize(length);
  MPI_Bcast(part.data(), length, MPI_BYTE, 0, own_);
  return part;
}

}  // namespace relent::mpi
