#pragma once

#include <span>
#include <vector>

#include "estimators/samples/spline.hpp"
#include "estimators/samples/spread.hpp"

namespace relent::detail::inline samples {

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
  /// Of their sum, which it standardises.
  Spread spread{};
  /// It comes last, and takes up what the bends leave: peaks, shoulders and further modes.
  Spline spline{};

  /// Maps `x`, and returns the log of the slope there.
  double apply(double& x) const;
  /// How many numbers were fitted, beyond a linear map's.
  [[nodiscard]] Index parameter_count() const;
};

/// The warps under which a column is most like a normal, less a price for their parameters.
struct Warps {
  Warp linear{};
  /// Without a spline. It pulls in heavy tails, and opens out the edge of a support.
  Warp bent{};
  Warp free{};
};

/// `other` is the same column of the other sample, or empty. It tells how far a support that the
/// two share must reach.
Warps normalising_warps(const std::vector<double>& column, const std::vector<double>& other);

}  // namespace relent::detail::inline samples
