#include "distributions/model/family.hpp"

#include <algorithm>
#include <array>

#include "core/checks.hpp"
#include "core/text.hpp"

namespace relent::detail::inline model {

Family loc_scale_family(std::initializer_list<std::string_view> names,
                        std::initializer_list<std::string_view> shapes,
                        AnyDistribution (*make)(const Arguments&)) {
  Family family{.name = *names.begin(), .aliases = {names.begin() + 1, names.end()}, .make = make};
  for (const std::string_view shape : shapes) {
    family.parameters.push_back({.name = shape});
  }
  family.parameters.insert(family.parameters.end(), {{"loc", 0}, {"scale", 1}});
  return family;
}

AnyDistribution make_checked(const Family& family, const Arguments& arguments) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ParameterInfo& parameter = family.parameters[i];
    if (std::count(parameter.kinds.begin(), parameter.kinds.end(), arguments[i].kind()) == 0) {
      refuse(std::string(family.name) + ": " + std::string(parameter.name) + " must be " +
             describe_kinds(parameter) + ", but it is " + describe(arguments[i].kind()));
    }
  }
  return family.make(arguments);
}

Parameters by_name(const Family& family, const Arguments& arguments) {
  Parameters parameters;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    parameters.emplace(family.parameters[i].name, arguments[i]);
  }
  return parameters;
}

Arguments with_changes(const Family& family, Arguments arguments, const Parameters& changes) {
  for (const auto& [name, value] : changes) {
    arguments[find_parameter(family, name)] = value;
  }
  return arguments;
}

std::span<const AnyDistribution> parts_of(const ParameterValue& value) {
  if (value.kind() == ParameterValue::Kind::distribution) {
    return {&value.distribution(), 1};
  }
  return value.kind() == ParameterValue::Kind::distributions ? value.distributions()
                                                             : std::span<const AnyDistribution>();
}

std::size_t find_parameter(const Family& family, std::string_view name) {
  const std::string folded = fold_name(name);
  std::vector<std::string_view> names;
  for (const ParameterInfo& parameter : family.parameters) {
    if (fold_name(parameter.name) == folded) {
      return names.size();
    }
    names.push_back(parameter.name);
  }
  refuse(std::string(family.name) + ": " + unknown_name_message("parameter", name, names));
}

std::string describe(ParameterValue::Kind kind) {
  constexpr std::array names{"a number", "a list of numbers", "a matrix", "a list of distributions",
                             "a copula", "a distribution"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string describe_kinds(const ParameterInfo& parameter) {
  std::string text;
  for (const ParameterValue::Kind kind : parameter.kinds) {
    text += (text.empty() ? "" : kind == parameter.kinds.back() ? " or " : ", ") + describe(kind);
  }
  return text;
}

std::string format_spec(const Family& family, const Arguments& arguments) {
  std::string text = std::string(family.name) + "(";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    text +=
        (i > 0 ? ", " : "") + std::string(family.parameters[i].name) + "=" + arguments[i].spec();
  }
  return text + ")";
}

}  // namespace relent::detail::inline model
