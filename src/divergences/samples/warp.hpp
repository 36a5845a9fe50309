#pragma once

#include <span>
#include <vector>

#include "divergences/samples/spread.hpp"

namespace relent::detail {

/// A smooth increasing map of the whole line onto itself.
struct Warp {
  /// Linear within `width` of `centre`, and beyond it a power of the distance, or at the power 0 a
  /// logarithm: sinh(power asinh t) / power, as in Jones and Pewsey (2009).
  struct Bend {
    double centre = 0;
    double width = 1;
    double power = 0;
  };

  /// They are summed. With none, the map is linear.
  std::vector<Bend> bends{};
  /// Of the result, which it standardises.
  Spread spread{};

  /// Maps `x`, and returns the log of the slope there.
  double apply(double& x) const;
};

/// Each column holds the values of one sample, in random order.
Warp linear_warp(std::span<const std::vector<double>> columns);
/// The warp under which the columns are most like normals, each with its own mean and variance.
/// It pulls in heavy tails, and opens out the edge of a support.
Warp normalising_warp(std::span<const std::vector<double>> columns);

}  // namespace relent::detail
