#pragma once

#include <optional>
#include <vector>

#include "relent/types.hpp"

namespace relent::detail::inline samples {

/// A few hundred increasing values that stand in for a column, each for a run of its rows. The
/// runs shorten toward the ends, so that the tails are kept.
struct QuantileSketch {
  std::vector<double> values{};
  /// They sum to 1.
  std::vector<double> shares{};
};

QuantileSketch outline_of(std::vector<double> column);

/// An increasing map whose slope is linear between knots and level beyond them. With no knots it is
/// the identity.
struct Spline {
  std::vector<double> knots{};
  /// These two are at the knots.
  std::vector<double> slopes{};
  std::vector<double> heights{};

  /// Maps `x`, and returns the log of the slope there.
  double apply(double& x) const;
};

struct SplineFit {
  Spline spline{};
  /// The mean over the rows, up to a constant.
  double log_likelihood = 0;
};

/// The spline under which the values are likeliest to be a normal's. One knot stands for a linear
/// map. Nothing if the values are too few or too close for so many knots.
std::optional<SplineFit> normalising_spline(const QuantileSketch& outline, Index knot_count);

}  // namespace relent::detail::inline samples
