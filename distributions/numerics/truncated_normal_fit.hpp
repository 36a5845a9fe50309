#pragma once

#include "distributions/baseclass/fit_rules.hpp"

namespace relent::detail {

FitRules truncated_normal_fit_rules();

}  // namespace relent::detail
