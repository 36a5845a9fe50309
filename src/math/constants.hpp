#pragma once

#include <limits>
#include <numbers>

namespace relent::detail::inline math {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double smallest_normal = std::numeric_limits<double>::min();
inline constexpr double largest_double = std::numeric_limits<double>::max();

inline constexpr double pi = std::numbers::pi;
inline constexpr double log_two = std::numbers::ln2;
inline constexpr double log_sqrt_two_pi = 0.918938533204672741780;
inline constexpr double sqrt_half = std::numbers::sqrt2 / 2;

}  // namespace relent::detail::inline math
