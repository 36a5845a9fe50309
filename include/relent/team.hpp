#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "relent/types.hpp"

namespace relent {

/// Processes that share the work of `estimate` or `study`, such as `mpi::Communicator`. Every rank
/// makes the same call with it, and gets the bits that one process would. If one throws, all do. It
/// serves one call at a time.
class Team {
 public:
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  virtual ~Team() = default;

  /// From 0.
  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] Index size() const { return size_; }

  // The rest is for the library and is not part of the interface.

  /// It is associative, but the order of its arguments matters.
  using Join = std::function<std::string(std::string_view earlier, std::string_view later)>;
  /// Gives each rank all the parts, joined in order of rank. Throws if another rank has thrown.
  std::string detail_exchange(std::string part, const Join& join);
  /// Runs `work`, whose exchanges may then fail on no rank or on all. Calls may nest.
  void detail_together(const std::function<void()>& work);

 protected:
  Team(Index rank, Index size) : rank_(rank), size_(size) {}

 private:
  /// The transport of an exchange. Here `join` does not throw.
  virtual std::string reduce(std::string part, const Join& join) noexcept = 0;

  Index rank_;
  Index size_;
  bool all_know_of_failure_ = false;
};

}  // namespace relent
