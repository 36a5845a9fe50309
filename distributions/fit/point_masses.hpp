#pragma once

#include <optional>
#include <string>

#include "relent/sample.hpp"

namespace relent::detail::inline fit {

/// A value that a column has far more often than a density and rounding would explain.
struct PointMass {
  double value = 0;
  double share = 0;  ///< Of the sample's weight.

  /// "60% of column 'x' of p is exactly 0", where `owner` is "p".
  [[nodiscard]] std::string describe(const Sample& sample, Index column,
                                     const std::string& owner) const;
};

/// The heaviest point mass of a column, if one has at least 1% of its weight.
std::optional<PointMass> find_point_mass(const Sample& sample, Index column);

}  // namespace relent::detail::inline fit
