#pragma once

#include <mpi.h>

#include <string>

#include "relent/team.hpp"

// The optional component `relent::mpi`. It is not in relent.hpp.
namespace relent::mpi {

/// The ranks of an MPI communicator, for the option `team` of `estimate` and `study`.
class Communicator final : public Team {
 public:
  /// All its ranks make one together, after MPI_Init_thread with MPI_THREAD_FUNNELED or more. If
  /// any was given less, all throw std::invalid_argument. It works on a duplicate, so its messages
  /// never meet yours.
  explicit Communicator(MPI_Comm communicator = MPI_COMM_WORLD);
  ~Communicator() override;

 private:
  std::string reduce(std::string part, const Join& join) noexcept override;

  MPI_Comm own_ = MPI_COMM_NULL;
};

}  // namespace relent::mpi
