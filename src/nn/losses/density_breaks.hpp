#pragma once

#include <vector>

#include "distributions/model/model.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline losses {

/// A point where a density may jump, vanish or be unbounded.
struct DensityBreak {
  double at = 0;
  /// The log density just to either side.
  double below = 0;
  double above = 0;
  /// The least k for which the density goes as distance^k on one side. A side with a positive
  /// limit, or with no mass, counts as inf.
  double exponent = infinity;

  [[nodiscard]] bool is_edge() const { return below == -infinity || above == -infinity; }
};

/// What is needed to differentiate a continuous univariate density in its location and scale.
struct DensityBreaks {
  /// Whether the model has a `log_density_slope` that matches its density.
  bool has_slope = false;
  std::vector<DensityBreak> points;
  /// These two are estimated from a batch of draws.
  double median = 0;
  double iqr = 0;
};

/// The ends of the support's intervals, infinite ones too, and the kinks, in order.
std::vector<double> declared_points(const Model& model);

/// A user's class cannot declare a jump inside its support, and need not declare its support, so
/// its density is searched for steps that its slope does not explain. That covers all but 1e-17 or
/// so of its mass, but may miss a step below 1e-4 in the log density, or a notch between two of 512
/// draws.
DensityBreaks find_density_breaks(const Model& model);

}  // namespace relent::detail::inline losses
