#pragma once

#include "distributions/fit/fit_rules.hpp"

namespace relent::detail::inline fit {

FitRules::Found estimate_gamma(const FitSample& data, FitValues& values);

}  // namespace relent::detail::inline fit
