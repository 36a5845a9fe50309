#pragma once

#include <array>

namespace relent::detail::inline special {

/// B_2k / (2k (2k - 1)), the coefficient of a^(1 - 2k) in Stirling's series.
inline constexpr std::array<double, 8> stirling_series{
    1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
    1.0 / 1188, -691.0 / 360360, 1.0 / 156,  -3617.0 / 122400};

}  // namespace relent::detail::inline special
