#pragma once

#include "distributions/baseclass/fit_rules.hpp"

namespace relent::detail {

FitRules::Found estimate_gamma(const FitSample& data, FitValues& values);

}  // namespace relent::detail
