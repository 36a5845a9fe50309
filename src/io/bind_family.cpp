#include "io/bind_family.hpp"

#include <optional>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/text.hpp"

namespace relent::detail {
namespace {

struct FamilyIndex {
  std::unordered_map<std::string, const Family*> by_folded_name;
  std::vector<std::string_view> names;
};

FamilyIndex index_families() {
  FamilyIndex index;
  for (const Family* family : all_families()) {
    index.names.push_back(family->name);
    index.by_folded_name.emplace(fold_name(family->name), family);
    for (const std::string_view alias : family->aliases) {
      index.by_folded_name.emplace(fold_name(alias), family);
    }
  }
  return index;
}

const Family& find_family(Syntax call) {
  static const FamilyIndex index = index_families();
  const auto found = index.by_folded_name.find(fold_name(call.name()));
  if (found == index.by_folded_name.end()) {
    call.refuse(unknown_name_message("family", call.name(), index.names));
  }
  return *found->second;
}

std::string label(const Family& family, std::size_t parameter) {
  return std::string(family.name) + ": " + std::string(family.parameters[parameter].name);
}

std::size_t find_parameter(const Family& family, Syntax argument) {
  const std::string folded = fold_name(argument.name());
  for (std::size_t i = 0; i < family.parameters.size(); ++i) {
    if (fold_name(family.parameters[i].name) == folded) {
      return i;
    }
  }
  std::vector<std::string_view> names;
  for (const ParameterInfo& parameter : family.parameters) {
    names.push_back(parameter.name);
  }
  argument.refuse(std::string(family.name) + ": " +
                  unknown_name_message("parameter", argument.name(), names));
}

/// The value written for each of the family's parameters, if one is.
std::vector<std::optional<Syntax>> match_arguments(const Family& family, Syntax call) {
  std::vector<std::optional<Syntax>> values(family.parameters.size());
  std::size_t next_position = 0;
  for (const Syntax argument : call) {
    const bool named = argument.kind() == SyntaxKind::named;
    const std::size_t parameter = named ? find_parameter(family, argument) : next_position++;
    if (parameter >= values.size()) {
      argument.refuse("too many arguments: " + signature(family) + " takes " +
                      std::to_string(values.size()) + ", but has " +
                      std::to_string(call.count_children()));
    }
    if (values[parameter]) {
      argument.refuse(label(family, parameter) + " is given more than once");
    }
    values[parameter] = named ? *argument.begin() : argument;
  }
  return values;
}

Arguments read_arguments(const Family& family, Syntax call) {
  Arguments arguments;
  arguments.reserve(family.parameters.size());
  for (const std::optional<Syntax>& value : match_arguments(family, call)) {
    const std::size_t parameter = arguments.size();
    const auto& default_value = family.parameters[parameter].default_value;
    if (!value && !default_value) {
      call.refuse(label(family, parameter) + " is missing; write " + signature(family));
    }
    if (value && value->kind() != SyntaxKind::number) {
      value->refuse_kind(label(family, parameter), "a number");
    }
    arguments.push_back(value ? value->number() : *default_value);
  }
  return arguments;
}

}  // namespace

std::string signature(const Family& family) {
  std::string text = std::string(family.name) + "(";
  for (const ParameterInfo& parameter : family.parameters) {
    text += text.ends_with('(') ? "" : ", ";
    text += parameter.name;
    if (parameter.default_value) {
      text.append("=").append(format_number(*parameter.default_value));
    }
  }
  return text + ")";
}

AnyDistribution bind_distribution(Syntax call) {
  if (call.kind() != SyntaxKind::call) {
    call.refuse_kind("a spec", "a distribution such as normal(0, 1)");
  }
  const Family& family = find_family(call);
  const Arguments arguments = read_arguments(family, call);
  try {
    return family.make(arguments);
  } catch (const std::invalid_argument& error) {
    call.refuse(error.what());
  }
}

}  // namespace relent::detail
