// The densities cross at most twice, and the distance is the sum of the gaps between the two
// distribution functions there. Each gap is written so that nothing cancels.
#include "math/special/total_variation.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace relent::detail::inline special {
namespace {

/// A symmetric pair, in which the narrower's z is the wider's `ratio * z - distance`.
struct NarrowAndWide {
  Wide distance = 0;
  Wide ratio = 1;
  /// 1 - ratio
  Wide shortfall = 0;
  /// -log(ratio)
  Wide log_growth = 0;
};

NarrowAndWide ordered(Wide shift, const Change& scale) {
  const Change up = scale.step < 0 ? scale.reversed() : scale;
  return {std::abs(shift) / up.to, up.from / up.to, up.step / up.to, up.log_growth()};
}

/// Φ(top) - Φ(top - width)
Wide normal_mass_below(Wide top, Wide width) {
  constexpr Wide root_two = std::numbers::sqrt2_v<Wide>;
  if (width > 1e-3) {
    return (std::erfc((top - width) / root_two) - std::erfc(top / root_two)) / 2;
  }
  // Taylor's series about the middle, whose next term is below 1e-22 of the width.
  const Wide middle = top - width / 2;
  const Wide z2 = middle * middle;
  const Wide h2 = width * width;
  return width * std::exp(-z2 / 2) * std::numbers::inv_sqrtpi_v<Wide> / root_two *
         (1 + h2 * (z2 - 1) / 24 + h2 * h2 * (z2 * (z2 - 6) + 3) / 1920);
}

}  // namespace

double normal_total_variation(Wide shift, const Change& scale) {
  const auto [distance, ratio, shortfall, log_growth] = ordered(shift, scale);
  if (shortfall == 0) {
    return static_cast<double>(normal_mass_below(distance / 2, distance));
  }
  // The crossings solve z^2 - (ratio z - distance)^2 = 2 log_growth.
  const Wide curvature = shortfall * (1 + ratio);
  const Wide root = std::sqrt(distance * distance + 2 * log_growth * curvature);
  const Wide inner = (distance * distance + 2 * log_growth) / (ratio * distance + root);
  const Wide outer = (ratio * distance + root) / curvature;
  return static_cast<double>(
      normal_mass_below(inner, shortfall * inner + distance) +
      normal_mass_below(outer, 2 * log_growth * shortfall / (root + distance)));
}

double laplace_total_variation(Wide shift, const Change& scale) {
  const auto [distance, ratio, shortfall, log_growth] = ordered(shift, scale);
  if (shortfall == 0) {
    return static_cast<double>(-std::expm1(-distance / 2));
  }
  // The wider's peak is under the narrower's density if this is at least the distance.
  const Wide reach = ratio * log_growth;
  const Wide outer = shortfall * std::exp(-(reach + distance) / shortfall);
  const Wide inner = distance <= reach ? shortfall * std::exp((distance - reach) / shortfall)
                                       : -std::expm1(-(log_growth + distance) / (1 + ratio)) -
                                             std::expm1((reach - distance) / (1 + ratio));
  return static_cast<double>((inner + outer) / 2);
}

double exponential_total_variation(Wide shift, const Change& scale) {
  // From the one that starts first to the other.
  const Change onward = shift < 0 ? scale.reversed() : scale;
  const Wide lead = std::abs(shift) / onward.from;
  const Wide mass_alone = -std::expm1(-lead);
  // The log of the first's density over the other's, where the other starts.
  const Wide height = onward.log_growth() - lead;
  if (onward.step < 0) {
    const Wide crossing = height * onward.to / onward.step;
    return static_cast<double>(mass_alone - onward.step / onward.from * std::exp(-lead - crossing));
  }
  return static_cast<double>(height > 0 ? onward.step / onward.to *
                                              std::exp(-height * onward.from / onward.step)
                                        : mass_alone);
}

// It is the mass of the wider that lies outside the narrower.
double uniform_total_variation(Wide shift, const Change& scale) {
  if (scale.step > 0) {
    return uniform_total_variation(-shift, scale.reversed());
  }
  const Wide outside = std::max({shift, -scale.step, -scale.step - shift});
  return static_cast<double>(std::min(outside / scale.from, 1.0L));
}

}  // namespace relent::detail::inline special
