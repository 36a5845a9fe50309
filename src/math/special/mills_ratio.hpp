#pragma once

// Mills' ratio: the normal distribution's tail over its density, which does not underflow.
namespace relent::detail::inline special {

double mills_ratio(double x);  ///< R(x) = (1 - Φ(x)) / φ(x), for x above -30.

/// log(R(x) - R(x + width)) for Mills' ratio R and x >= -width / 2, accurate for tiny widths too.
double log_mills_difference(double x, double width);

/// (Φ(x + width) - Φ(x)) / φ(x), for x >= 0. The width may be infinite.
double scaled_normal_mass(double x, double width);

}  // namespace relent::detail::inline special
