#pragma once

#include <vector>

#include "distributions/model/model.hpp"
#include "math/constants.hpp"

namespace relent::detail::inline losses {

/// A point where a density may jump, vanish or be unbounded.
struct DensityBreak {
  double at = 0;     ///< The point's position.
  double below = 0;  ///< The log density just below the point.
  double above = 0;  ///< The log density just above the point.
  /// The least k for which the density goes as distance^k on one side. A side with a positive
  /// limit, or with no mass, counts as inf.
  double exponent = infinity;

  /// Whether the point bounds the support: the density is 0 on one side.
  [[nodiscard]] bool is_edge() const { return below == -infinity || above == -infinity; }
};

/// What is needed to differentiate a continuous univariate density in its location and scale.
struct DensityBreaks {
  bool has_slope = false;  ///< Whether the model's `log_density_slope` matches its density.
  std::vector<DensityBreak> points;  ///< Where the density may jump, vanish or be unbounded.
  double median = 0;                 ///< Estimated from a batch of draws.
  double iqr = 0;                    ///< The interquartile range, estimated from a batch of draws.
};

/// The ends of the support's intervals, infinite ones too, and the kinks, in order.
std::vector<double> declared_points(const Model& model);

/// Finds where a density jumps, vanishes or is unbounded. A user's class cannot declare jumps and
/// need not declare its support, so it is searched for steps that its slope does not explain, over
/// all but about 1e-17 of its mass. A log step below 1e-4, or a notch between two of 512 draws, may
/// be missed.
DensityBreaks find_density_breaks(const Model& model);

}  // namespace relent::detail::inline losses
