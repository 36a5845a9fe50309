#pragma once

#include <functional>

#include "relent/distribution.hpp"

namespace relent::detail::inline kernels {

/// The moments of value(t), where t has a density in proportion to weight(t) on `range`. It is for
/// shapes at which a closed form cancels. Both functions must be smooth over a 64th of the range.
Moments integrated_moments(const std::function<double(double)>& value,
                           const std::function<double(double)>& weight, Interval range);

}  // namespace relent::detail::inline kernels
