#pragma once

#include <string>

#include "distributions/baseclass/family.hpp"
#include "io/syntax_tree.hpp"
#include "relent/any_distribution.hpp"

namespace relent::detail {

/// "gamma(a, loc=0, scale=1)"
std::string signature(const Family& family);

/// The distribution that a call names, with its arguments matched to the family's parameters by
/// Python's rules. Throws std::invalid_argument with the place in the text.
AnyDistribution bind_distribution(Syntax call);

}  // namespace relent::detail
