#pragma once

#include <string>

#include "relent/any_distribution.hpp"

namespace relent::cli {

/// A row of what `fit` prints.
struct Fitted {
  /// The FAMILY argument, as it was written.
  std::string family;
  AnyDistribution distribution;
  double log_likelihood = 0;
  Index n_free = 0;

  [[nodiscard]] double aic() const { return 2 * (static_cast<double>(n_free) - log_likelihood); }
};

}  // namespace relent::cli
