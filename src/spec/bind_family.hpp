#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "distributions/copulas/copula_model.hpp"
#include "relent/any_distribution.hpp"
#include "spec/syntax_tree.hpp"

namespace relent::detail::inline spec {

/// Every built-in family, in alphabetical order.
std::span<const Family* const> all_families();

/// Runs `action`, and adds the place of `node` in the text to what it refuses.
template <class Action>
auto at(Syntax node, const Action& action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    node.refuse(error.what());
  }
}

/// Each refuses an unknown name.
const Family& find_family(Syntax call);
const CopulaKind& find_copula(Syntax call);

/// "gamma: scale"
std::string label(const Family& family, std::size_t parameter);

/// The value written for each of the family's parameters, if one is.
std::vector<std::optional<Syntax>> match_arguments(const Family& family, Syntax call);

/// Refuses a value of a kind that the parameter does not take.
ParameterValue read_value(const Family& family, std::size_t parameter, Syntax value);

/// "gamma(a, loc=0, scale=1)"
std::string signature(const Family& family);

/// The distribution that a call names, with its arguments matched to the family's parameters by
/// Python's rules. Throws std::invalid_argument with the place in the text.
AnyDistribution bind_distribution(Syntax call);

}  // namespace relent::detail::inline spec
