#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent::detail::inline model {

/// A family's parameters, in the order of Family::parameters and with none left out.
using Arguments = std::vector<ParameterValue>;

struct ParameterInfo {
  std::string_view name{};
  std::optional<double> default_value{};  ///< Empty if the parameter is required.
  std::vector<ParameterValue::Kind> kinds{ParameterValue::Kind::number};  ///< Accepted types.
};

/// A family's name and parameters as a spec writes them, and how to build one of its distributions.
struct Family {
  std::string_view name{};
  std::vector<std::string_view> aliases{};
  std::vector<ParameterInfo> parameters{};
  /// Builds a distribution. It may assume that each argument is of one of its parameter's kinds.
  AnyDistribution (*make)(const Arguments&) = nullptr;
};

/// `Class(arguments...)`, for the `make` of a family whose parameters are all numbers.
template <class Class, std::size_t count>
AnyDistribution make_from_numbers(const Arguments& arguments) {
  return [&]<std::size_t... i>(std::index_sequence<i...>) {
    return Class(arguments[i].number()...);
  }
  (std::make_index_sequence<count>());
}

/// A family whose parameters are `shapes`, then loc = 0 and scale = 1. The first of `names` is its
/// own, and the rest are aliases.
Family loc_scale_family(std::initializer_list<std::string_view> names,
                        std::initializer_list<std::string_view> shapes,
                        AnyDistribution (*make)(const Arguments&));

/// Describes the location-scale family that the public `Class(shapes..., loc, scale)` builds.
template <class Class, class... Shapes>
Family loc_scale_family(std::initializer_list<std::string_view> names, Shapes... shapes) {
  return loc_scale_family(names, {shapes...}, make_from_numbers<Class, sizeof...(Shapes) + 2>);
}

/// Builds a distribution by `family.make`, after checking the kind of each argument.
AnyDistribution make_checked(const Family& family, const Arguments& arguments);

Parameters by_name(const Family& family, const Arguments& arguments);
/// The arguments with those that `changes` names replaced.
Arguments with_changes(const Family& family, Arguments arguments, const Parameters& changes);

/// The distributions that a parameter holds, which are none for a number, a list or a copula.
std::span<const AnyDistribution> parts_of(const ParameterValue& value);

/// The index of `name` in `family.parameters`. If absent, throws and suggests the nearest name.
std::size_t find_parameter(const Family& family, std::string_view name);

/// Names a kind of value for an error message, such as "a list of numbers".
std::string describe(ParameterValue::Kind kind);
/// Names the kinds a parameter accepts for an error message, such as "a number or a matrix".
std::string describe_kinds(const ParameterInfo& parameter);

/// The text of a spec, such as "gamma(a=2.5, loc=0, scale=1)".
std::string format_spec(const Family& family, const Arguments& arguments);

}  // namespace relent::detail::inline model
