#pragma once

#include "distributions/fit/fit_rules.hpp"

namespace relent::detail::inline fit {

FitRules generalized_extreme_fit_rules();

}  // namespace relent::detail::inline fit
