#pragma once

#include "distributions/fit/fit_rules.hpp"

namespace relent::detail::inline fit {

FitRules truncated_normal_fit_rules();

}  // namespace relent::detail::inline fit
