#include "spec/bind_family.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/text.hpp"

namespace relent::detail::inline spec {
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

std::vector<double> read_vector(Syntax list, const std::string& what) {
  return read_list(list, [&](Syntax item) {
    if (item.kind() != SyntaxKind::number) {
      item.refuse_kind("each item of " + what, "a number");
    }
    return item.number();
  });
}

Arguments read_arguments(const Family& family, Syntax call) {
  Arguments arguments;
  arguments.reserve(family.parameters.size());
  for (const std::optional<Syntax>& value : match_arguments(family, call)) {
    const std::size_t parameter = arguments.size();
    const auto& default_value = family.parameters[parameter].default_value;
    if (!value && !default_value) {
      call.refuse(parameter_label(family, parameter) + " is missing; write " + signature(family));
    }
    arguments.push_back(value ? read_value(family, parameter, *value) : *default_value);
  }
  return arguments;
}

Copula bind_copula(Syntax call) {
  const CopulaKind& kind = find_copula(call);
  const Arguments arguments = read_arguments(kind.family, call);
  return with_location(call, [&] { return kind.make(arguments); });
}

}  // namespace

const Family& find_family(Syntax call) {
  if (call.kind() != SyntaxKind::call) {
    call.refuse_kind("a spec", "a distribution such as normal(0, 1)");
  }
  static const FamilyIndex index = index_families();
  const auto found = index.by_folded_name.find(fold_name(call.name()));
  if (found == index.by_folded_name.end()) {
    if (fold_name(call.name()) == "gumbel") {
      call.refuse(
          "gumbel is a copula; the distribution is gumbel_r for maxima, or gumbel_l for minima");
    }
    call.refuse(unknown_name_message("family", call.name(), index.names));
  }
  return *found->second;
}

const CopulaKind& find_copula(Syntax call) {
  std::vector<std::string_view> names;
  for (const CopulaKind* kind : all_copula_kinds()) {
    if (fold_name(kind->family.name) == fold_name(call.name())) {
      return *kind;
    }
    names.push_back(kind->family.name);
  }
  call.refuse(unknown_name_message("copula", call.name(), names));
}

std::string parameter_label(const Family& family, std::size_t parameter) {
  return std::string(family.name) + ": " + std::string(family.parameters[parameter].name);
}

ParameterValue read_value(const Family& family, std::size_t parameter, Syntax value) {
  using Kind = ParameterValue::Kind;
  const ParameterInfo& info = family.parameters[parameter];
  const auto takes = [&](Kind kind) {
    return std::count(info.kinds.begin(), info.kinds.end(), kind) > 0;
  };
  if (value.kind() == SyntaxKind::number && takes(Kind::number)) {
    return value.number();
  }
  if (value.kind() == SyntaxKind::call && takes(Kind::copula)) {
    return bind_copula(value);
  }
  if (value.kind() == SyntaxKind::call && takes(Kind::distribution)) {
    return bind_distribution(value);
  }
  const std::string what = parameter_label(family, parameter);
  if (value.kind() == SyntaxKind::list) {
    const bool has_rows =
        value.begin() != value.end() && (*value.begin()).kind() == SyntaxKind::list;
    if (takes(Kind::distributions)) {
      return read_list(value, bind_distribution);
    }
    if (takes(Kind::matrix) && has_rows) {
      return read_list(value, [&](Syntax row) {
        if (row.kind() != SyntaxKind::list) {
          row.refuse_kind("each row of " + what, describe(Kind::vector));
        }
        return read_vector(row, what);
      });
    }
    if (takes(Kind::vector)) {
      return read_vector(value, what);
    }
  }
  value.refuse_kind(what, describe_kinds(info));
}

std::vector<std::optional<Syntax>> match_arguments(const Family& family, Syntax call) {
  std::vector<std::optional<Syntax>> values(family.parameters.size());
  std::size_t next_position = 0;
  for (const Syntax argument : call) {
    const bool named = argument.kind() == SyntaxKind::named;
    const std::size_t parameter =
        named ? with_location(argument, [&] { return find_parameter(family, argument.name()); })
              : next_position++;
    if (parameter >= values.size()) {
      argument.refuse("too many arguments: " + signature(family) + " takes " +
                      std::to_string(values.size()) + ", but has " +
                      std::to_string(call.count_children()));
    }
    if (values[parameter]) {
      argument.refuse(parameter_label(family, parameter) + " is given more than once");
    }
    values[parameter] = named ? *argument.begin() : argument;
  }
  return values;
}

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
  const Family& family = find_family(call);
  const Arguments arguments = read_arguments(family, call);
  return with_location(call, [&] { return family.make(arguments); });
}

}  // namespace relent::detail::inline spec
