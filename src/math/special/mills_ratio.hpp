#pragma once

// Mills' ratio: the normal distribution's tail over its density, which does not underflow.
namespace relent::detail::inline special {

/// R(x) = (1 - Φ(x)) / φ(x), for x above -30.
double mills_ratio(double x);

/// log(R(x) - R(x + width)), to relative accuracy however small the width, for x >= -width / 2.
double log_mills_difference(double x, double width);

/// (Φ(x + width) - Φ(x)) / φ(x), for x >= 0. The width may be infinite.
double scaled_normal_mass(double x, double width);

}  // namespace relent::detail::inline special
