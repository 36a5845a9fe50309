#pragma once

#include <optional>
#include <vector>

#include "divergence/formula.hpp"

namespace relent::detail::inline losses {

/// Tells whether the supports or the tails make a KL infinite after p is shifted and scaled to
/// shift + e^log_scale X. It borrows the models.
class InfiniteKlCheck {
 public:
  /// Checks KL(p, q) if `first` is Source::p, and KL(q, p) if it is Source::q.
  InfiniteKlCheck(const Pair& pair, Source first);

  /// Whether the KL is infinite once p is the distribution of shift + e^log_scale X.
  [[nodiscard]] bool at(double shift, double log_scale) const {
    return everywhere_ ? *everywhere_ : check_at(shift, log_scale);
  }

 private:
  [[nodiscard]] bool check_at(double shift, double log_scale) const;  ///< `at`, without the cache.

  Pair pair_;
  Formula formula_;                  ///< The KL's integrand.
  std::vector<double> points_of_p_;  ///< The ends of p's support and its kinks, before the shift.
  std::optional<bool> everywhere_;   ///< Whether the KL is infinite, if no shift or scale matters.
};

}  // namespace relent::detail::inline losses
