#pragma once

#include "distributions/baseclass/fit_rules.hpp"

namespace relent::detail {

FitRules generalized_extreme_fit_rules();

}  // namespace relent::detail
