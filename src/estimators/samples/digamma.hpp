#pragma once

#include <cmath>

#include "math/special/functions.hpp"

namespace relent::detail::inline samples {

/// ψ(x), for a positive x.
inline double digamma(double x) { return std::log(x) - scaled_digamma_gap(x) / x; }

}  // namespace relent::detail::inline samples
