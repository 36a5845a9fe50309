#pragma once

#include <optional>
#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline losses {

/// Tells whether the supports or the tails make a KL infinite, once p has been moved to
/// shift + e^log_stretch p. It borrows the models.
class InfiniteKl {
 public:
  /// KL(p, q) for Source::p, and KL(q, p) for Source::q.
  InfiniteKl(const Pair& pair, Source first);

  [[nodiscard]] bool at(double shift, double log_stretch) const {
    return everywhere_ ? *everywhere_ : judge_at(shift, log_stretch);
  }

 private:
  [[nodiscard]] bool judge_at(double shift, double log_stretch) const;

  Pair pair_;
  Formula formula_;
  std::vector<double> points_of_p_;
  /// The answer, if it is the same wherever p is.
  std::optional<bool> everywhere_;
};

}  // namespace relent::detail::inline losses
