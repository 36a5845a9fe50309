#pragma once

#include "relent/types.hpp"

namespace relent::detail::inline core {

/// For an `n` that is not negative and a positive `divisor`.
constexpr Index divide_up(Index n, Index divisor) { return (n + divisor - 1) / divisor; }

}  // namespace relent::detail::inline core
