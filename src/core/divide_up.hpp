#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline core {

/// ceil(n / divisor), for n >= 0 and divisor > 0.
constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

}  // namespace relent::detail::inline core
