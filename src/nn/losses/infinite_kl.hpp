#pragma once

#include <optional>
#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline losses {

/// Tells whether the supports or the tails make a KL infinite after p is shifted and scaled to
/// shift + e^log_scale X. It borrows the models.
class InfiniteKlCheck {
 public:
  /// KL(p, q) for Source::p, and KL(q, p) for Source::q.
  InfiniteKlCheck(const Pair& pair, Source first);

  [[nodiscard]] bool at(double shift, double log_scale) const {
    return everywhere_ ? *everywhere_ : check_at(shift, log_scale);
  }

 private:
  [[nodiscard]] bool check_at(double shift, double log_scale) const;

  Pair pair_;
  Formula formula_;
  std::vector<double> points_of_p_;
  /// The answer, if it is the same for every shift and scale.
  std::optional<bool> everywhere_;
};

}  // namespace relent::detail::inline losses
