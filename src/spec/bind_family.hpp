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

/// Returns `action()`. If that throws std::invalid_argument, the message gains `node`'s location.
template <class Action>
auto with_location(Syntax node, const Action& action) {
  try {
    return action();
  } catch (const std::invalid_argument& error) {
    node.refuse(error.what());
  }
}

/// `read` applied to each item of a list.
template <class Read>
auto read_list(Syntax list, const Read& read) {
  std::vector<decltype(read(list))> items;
  items.reserve(list.count_children());
  for (const Syntax item : list) {
    items.push_back(read(item));
  }
  return items;
}

/// The distribution family that a call names. An unknown name throws std::invalid_argument.
const Family& find_family(Syntax call);
const CopulaKind& find_copula(Syntax call);  ///< The copula that a call names. Throws if unknown.

/// A parameter as messages name it, such as "gamma: scale".
std::string parameter_label(const Family& family, std::size_t parameter);

/// The call's argument for each of the family's parameters, or nothing where it gives none.
std::vector<std::optional<Syntax>> match_arguments(const Family& family, Syntax call);

/// Converts an argument, and throws if the parameter does not take that kind of value.
ParameterValue read_value(const Family& family, std::size_t parameter, Syntax value);

/// The family's parameters and their defaults, such as "gamma(a, loc=0, scale=1)".
std::string signature(const Family& family);

/// The distribution that a call names, with its arguments matched to the family's parameters by
/// Python's rules. Throws std::invalid_argument with the place in the text.
AnyDistribution bind_distribution(Syntax call);

}  // namespace relent::detail::inline spec
