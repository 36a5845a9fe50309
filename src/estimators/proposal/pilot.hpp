#pragma once

#include <array>
#include <vector>

#include "estimators/proposal/target.hpp"

namespace relent::detail::inline proposal {

/// A few draws from each side of a multivariate pair, with a fixed seed, which show how it must be
/// sampled.
class PilotDraws {
 public:
  explicit PilotDraws(const Pair& pair);

  /// Whether the log ratio is small at every draw.
  [[nodiscard]] bool is_near() const;
  /// A rough value of the integral of p^alpha q^(1 - alpha), for alpha between 0 and 1.
  [[nodiscard]] double affinity(double alpha) const;
  /// The targets of the formula whose mass may lie where neither side draws.
  [[nodiscard]] std::vector<Target> hard_targets(const Formula& formula) const;

 private:
  Pair pair_;
  /// At the draws of p and of q, the log of the side's own density over the other's.
  std::array<std::vector<double>, 2> log_ratios_;
};

}  // namespace relent::detail::inline proposal
