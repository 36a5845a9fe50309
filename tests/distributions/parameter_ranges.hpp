#pragma once

#include <vector>

#include "distributions/baseclass/family.hpp"
#include "relent/random.hpp"

namespace relent::test {

/// Valid arguments of a family: a tame set, each corner of its shapes' ranges, and random sets over
/// many orders of magnitude. Throws for a family that parameter_ranges.cpp does not list.
std::vector<detail::Arguments> valid_arguments(const detail::Family& family, RandomStream& stream);

/// Values that the parameter at `position` must refuse, NaN among them.
std::vector<double> invalid_values(const detail::Family& family, std::size_t position);

}  // namespace relent::test
