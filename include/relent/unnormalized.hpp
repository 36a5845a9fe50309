#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent {

namespace detail {
inline namespace smc {
class UnnormalizedState;
}  // namespace smc
}  // namespace detail

struct UnnormalizedOptions {
  /// The most points in one call of the log density. Threads and ranks share out whole batches.
  Index batch_size = 64;
  /// If false, the log density is called from the calling thread alone.
  bool thread_safe = true;
};

/// A density that is known up to a constant, such as a Bayesian posterior. It may be a side of a
/// divergence. It keeps the proposal and the draws of its last estimate for the next one, and its
/// copies share those.
class Unnormalized {
 public:
  /// Takes points one after another, as `rvs` returns them, and returns a number for each. That is
  /// the log of the whole density, prior included, and is -inf where there is no mass.
  using LogDensity = std::function<std::vector<double>(Values points)>;

  /// `start`, usually the prior, gives the dimension, the bounds and the first draws. Its support
  /// must hold the density's. A mode that its draws never lead to cannot be found.
  Unnormalized(LogDensity log_density, const AnyDistribution& start,
               const UnnormalizedOptions& options = {});
  // With no move, a target is never left without a density.
  Unnormalized(const Unnormalized&) = default;
  Unnormalized& operator=(const Unnormalized&) = default;

  [[nodiscard]] const AnyDistribution& start() const;

  // For the library, and not part of the interface.
  [[nodiscard]] const detail::UnnormalizedState& detail_state() const { return *state_; }

 private:
  std::shared_ptr<const detail::UnnormalizedState> state_;
};

}  // namespace relent
