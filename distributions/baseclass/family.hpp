#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "relent/any_distribution.hpp"

namespace relent::detail {

/// A family's parameters, in the order of Family::parameters and with none left out.
using Arguments = std::vector<double>;

struct ParameterInfo {
  std::string_view name{};
  std::optional<double> default_value{};
};

/// How a spec names a family and builds a member of it.
struct Family {
  std::string_view name{};
  std::vector<std::string_view> aliases{};
  std::vector<ParameterInfo> parameters{};
  AnyDistribution (*make)(const Arguments&) = nullptr;
};

/// The given shape parameters, then loc = 0 and scale = 1.
std::vector<ParameterInfo> shapes_loc_scale(std::initializer_list<std::string_view> shapes = {});

/// "gamma(a=2.5, loc=0, scale=1)"
std::string format_spec(const Family& family, const Arguments& arguments);

/// Every built-in family, in alphabetical order.
std::span<const Family* const> all_families();

}  // namespace relent::detail
