// Specs with parameters left to estimate.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/checks.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/fit/point_masses.hpp"
#include "distributions/model/sample.hpp"
#include "math/constants.hpp"
#include "relent/fit.hpp"
#include "spec/bind_family.hpp"

namespace relent {

using namespace detail;

namespace {

using Kind = ParameterValue::Kind;
using Names = std::array<std::string_view, 2>;

/// One stray number in the data must not ask for gigabytes.
constexpr double most_categories = 1 << 20;

/// A bare name, such as "gamma", fits every parameter, except loc if the support is a half-line.
/// This describes a family that is an exception.
struct BareNameRule {
  std::string_view family{};
  /// A call that gives only these parameters still counts as a bare name.
  Names given{};
  Names fixed{};
  /// A spec for messages to suggest, if the name alone is not enough.
  std::string_view example{};
};

BareNameRule bare_name_rule(const Family& family) {
  constexpr std::array<BareNameRule, 12> rules{{
      {"affine", {}, {}, "affine(gamma, scale=-1)"},
      {"bernoulli", {}, {"loc"}},
      {"log_uniform", {}, {"loc", "scale"}},
      {"generalized_pareto", {}, {"loc"}},
      {"truncated", {}, {}, "truncated(weibull, lower=1)"},
      {"beta", {}, {"loc", "scale"}},
      {"binomial", {"n"}, {"loc"}, "binomial(n=10)"},
      {"multinomial", {"n"}},
      {"truncated_normal", {"a", "b"}, {}, "truncated_normal(a=0, b=inf)"},
      {"mixture", {}, {}, "mixture(?, [normal, normal])"},
      {"joint_independent", {}, {}, "joint_independent([gamma, normal])"},
      {"joint_copula", {}, {}, "joint_copula([gamma, normal], frank)"},
  }};
  const auto* const found = std::ranges::find(rules, family.name, &BareNameRule::family);
  return found == rules.end() ? BareNameRule{} : *found;
}

bool is_probability_vector(std::string_view name) { return name == "p" || name == "weights"; }

bool has(const Names& names, std::string_view name) { return std::ranges::count(names, name) > 0; }

/// Whether the value is "?", or a list of nothing else.
bool is_unknown(Syntax value) {
  if (value.kind() != SyntaxKind::list) {
    return value.kind() == SyntaxKind::unknown;
  }
  for (const Syntax item : value) {
    if (!is_unknown(item)) {
      return false;
    }
  }
  return value.begin() != value.end();
}

/// A value for a parameter that is still to be fitted, valid whatever the others are.
double placeholder(std::string_view parameter) {
  return parameter == "loc"     ? 0
         : parameter == "p"     ? 0.5
         : parameter == "lower" ? -infinity
         : parameter == "upper" ? infinity
                                : 1;
}

std::vector<double> placeholder_list(std::string_view parameter, Index length) {
  std::vector<double> list(length,
                           is_probability_vector(parameter) ? 1 / static_cast<double>(length) : 1);
  return list;
}

Matrix identity(Index size) {
  Matrix matrix(size, std::vector<double>(size));
  for (Index i = 0; i < size; ++i) {
    matrix[i][i] = 1;
  }
  return matrix;
}

Index count_free(const Family& family, std::string_view parameter, const ParameterValue& value) {
  if (value.kind() == Kind::matrix) {
    return std::ssize(value.matrix()) * (std::ssize(value.matrix()) + 1) / 2;
  }
  if (value.kind() == Kind::vector) {
    return std::ssize(value.vector()) - (is_probability_vector(parameter) ? 1 : 0);
  }
  // A multinomial's n is the sum of any one point, so there is no choice in it.
  return family.name == "multinomial" ? 0 : 1;
}

/// The columns of the data that a distribution may describe.
struct Coordinates {
  Index first = 0;
  Index count = 1;
};

/// Turns one call into a FitPlan, and recurses into its components or marginals.
class CallBinder {
 public:
  CallBinder(Syntax call, const Sample& data, Coordinates coordinates)
      : call_(call),
        family_(find_family(call)),
        rule_(bare_name_rule(family_)),
        values_(match_arguments(family_, call)),
        data_(data),
        coordinates_(coordinates),
        arguments_(values_.size()),
        is_free_(values_.size()) {}

  FitPlan bind() {
    const bool bare = is_bare();
    // A mixture's components give the number of its weights, so they come first.
    for (std::size_t i = 0; i < values_.size(); ++i) {
      bind_parameter(family_.name == "mixture" ? 1 - i : i, bare);
    }
    widen_placeholder_support();
    AnyDistribution start = with_location(call_, [&] { return family_.make(arguments_); });
    const bool keeps_loc = bare && rule_.family.empty() && is_half_line(start.support());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const ParameterInfo& parameter = family_.parameters[i];
      if (is_free_[i] && !(keeps_loc && parameter.name == "loc")) {
        n_free_ += count_free(family_, parameter.name, arguments_[i]);
      } else if (!is_nested(parameter)) {
        fixed_.emplace_back(parameter.name);
      }
    }
    return {std::move(start), {std::move(fixed_)}, n_free_};
  }

 private:
  static bool is_half_line(Interval support) {
    return std::isfinite(support.lower) && std::isinf(support.upper);
  }

  static bool is_nested(const ParameterInfo& parameter) {
    return parameter.kinds[0] >= Kind::distributions;
  }

  [[nodiscard]] bool is_bare() const {
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (values_[i] &&
          (is_unknown(*values_[i]) || !has(rule_.given, family_.parameters[i].name))) {
        return false;
      }
    }
    return true;
  }

  void bind_parameter(std::size_t i, bool bare) {
    const ParameterInfo& parameter = family_.parameters[i];
    const std::optional<Syntax>& value = values_[i];
    const bool is_needed =
        is_nested(parameter) || (has(rule_.given, parameter.name) && !rule_.example.empty());
    if (!value && is_needed) {
      call_.refuse(parameter_label(family_, i) + " must be given, as in " +
                   std::string(rule_.example));
    }
    if (!value && !bare && !parameter.default_value) {
      call_.refuse(parameter_label(family_, i) + " is missing; give it a value, or write " +
                   std::string(parameter.name) + "=? to estimate it");
    }
    if (value && is_nested(parameter)) {
      arguments_[i] = parameter.kinds[0] == Kind::copula         ? bind_free_copula(i, *value)
                      : parameter.kinds[0] == Kind::distribution ? bind_base(*value)
                                                                 : bind_components(i, *value);
    } else if (value ? is_unknown(*value) : bare && !has(rule_.fixed, parameter.name)) {
      is_free_[i] = true;
      arguments_[i] = value && value->kind() == SyntaxKind::list ? placeholder_like(i, *value)
                                                                 : placeholder_for_data(parameter);
    } else {
      arguments_[i] = value ? read_value(family_, i, *value) : parameter.default_value.value_or(0);
    }
  }

  [[nodiscard]] ParameterValue placeholder_like(std::size_t i, Syntax marks) const {
    const ParameterInfo& parameter = family_.parameters[i];
    const std::size_t length = marks.count_children();
    const bool has_rows = (*marks.begin()).kind() == SyntaxKind::list;
    if (std::ranges::count(parameter.kinds, has_rows ? Kind::matrix : Kind::vector) == 0) {
      marks.refuse(parameter_label(family_, i) + " must be " + describe_kinds(parameter));
    }
    for (const Syntax item : marks) {
      if (item.count_children() != (has_rows ? length : 0)) {
        item.refuse("the marks of " + parameter_label(family_, i) +
                    " must form a list or a square matrix");
      }
    }
    return has_rows ? ParameterValue(identity(static_cast<Index>(length)))
                    : placeholder_list(parameter.name, static_cast<Index>(length));
  }

  [[nodiscard]] ParameterValue placeholder_for_data(const ParameterInfo& parameter) const {
    if (parameter.kinds.back() == Kind::number) {
      return placeholder(parameter.name);
    }
    if (parameter.kinds.back() == Kind::matrix) {
      return identity(dimension());
    }
    return placeholder_list(parameter.name, family_.name == "mixture"
                                                ? std::ssize(arguments_[1].distributions())
                                            : family_.name == "categorical" ? count_categories()
                                            : family_.name.starts_with("multivariate_")
                                                ? dimension()
                                                : std::max<Index>(dimension(), 2));
  }

  /// The length of a list that the call gives, or else all the coordinates that are left.
  [[nodiscard]] Index dimension() const {
    for (const std::optional<Syntax>& value : values_) {
      if (value && value->kind() == SyntaxKind::list) {
        return std::min(static_cast<Index>(value->count_children()), limits::dimension);
      }
    }
    return std::max<Index>(coordinates_.count, 1);
  }

  [[nodiscard]] Index count_categories() const {
    double most = 0;
    for (Index row = 0; row < data_.size() && coordinates_.first < data_.dimension(); ++row) {
      most = std::max(most, data_.values()[row * data_.dimension() + coordinates_.first]);
    }
    return static_cast<Index>(std::min(most + 1, most_categories));
  }

  /// Adjusts the placeholders so that the support has a positive width, whatever values are fixed.
  void widen_placeholder_support() {
    if (family_.parameters.back().name == "scale" && is_free_.back()) {
      arguments_.back() = std::max(1.0, std::abs(arguments_.end()[-2].number()) / 1024);
    }
    if (family_.name == "log_uniform") {
      arguments_[0] = is_free_[0] ? arguments_[1].number() / 2 : arguments_[0];
      arguments_[1] = is_free_[1] ? arguments_[0].number() * 2 : arguments_[1];
    }
    if (family_.name == "truncated_normal") {
      arguments_[0] = is_free_[0] ? -infinity : arguments_[0];
      arguments_[1] = is_free_[1] ? infinity : arguments_[1];
    }
  }

  ParameterValue bind_components(std::size_t i, Syntax list) {
    if (list.kind() != SyntaxKind::list) {
      list.refuse_kind(parameter_label(family_, i), describe(Kind::distributions));
    }
    const bool is_joint = family_.name != "mixture";
    Coordinates left = coordinates_;
    left.count -= is_joint ? static_cast<Index>(list.count_children()) - 1 : 0;
    std::vector<AnyDistribution> starts;
    for (const Syntax item : list) {
      const FitPlan part = CallBinder(item, data_, left).bind();
      take_over(part, std::string(family_.parameters[i].name) + "[" +
                          std::to_string(starts.size()) + "]");
      starts.push_back(part.start);
      if (is_joint) {
        left = {left.first + part.start.dimension(), left.count - part.start.dimension() + 1};
      }
    }
    return starts;
  }

  /// Adds the fixed and the free parameters of a part, which has this path.
  void take_over(const FitPlan& part, const std::string& path) {
    for (const std::string& name : part.options.fixed.value_or(std::vector<std::string>{})) {
      fixed_.push_back(std::string(path).append(".").append(name));
    }
    if (part.n_free == 0) {
      fixed_.push_back(path);
    }
    n_free_ += part.n_free;
  }

  ParameterValue bind_base(Syntax call) {
    const FitPlan part = CallBinder(call, data_, coordinates_).bind();
    take_over(part, "base");
    if (family_.name == "truncated" && part.start.dimension() == 1 &&
        coordinates_.first < data_.dimension()) {
      try {
        return part.start.fit(column_of(data_, coordinates_.first), part.options);
      } catch (const std::invalid_argument&) {
        // The fit was only to give the placeholder some mass in the interval.
      }
    }
    return part.start;
  }

  /// A parameter that is left out or marked is free. `corr` then has a row for each marginal.
  ParameterValue bind_free_copula(std::size_t i, Syntax call) {
    if (call.kind() != SyntaxKind::call) {
      return read_value(family_, i, call);
    }
    const CopulaKind& kind = find_copula(call);
    const Index size = std::max<Index>(std::ssize(arguments_[0].distributions()), 2);
    Arguments arguments;
    for (const std::optional<Syntax>& value : match_arguments(kind.family, call)) {
      const std::string_view name = kind.family.parameters[arguments.size()].name;
      if (value && !is_unknown(*value)) {
        fixed_.push_back("copula." + std::string(name));
        arguments.push_back(read_value(kind.family, arguments.size(), *value));
      } else {
        n_free_ += name == "corr" ? size * (size - 1) / 2 : 1;
        arguments.push_back(name == "corr" ? ParameterValue(identity(size)) : 2);
      }
    }
    return with_location(call, [&] { return kind.make(arguments); });
  }

  Syntax call_;
  const Family& family_;
  BareNameRule rule_;
  std::vector<std::optional<Syntax>> values_;
  const Sample& data_;
  Coordinates coordinates_;
  Arguments arguments_;
  std::vector<bool> is_free_;
  std::vector<std::string> fixed_;
  Index n_free_ = 0;
};

}  // namespace

FitPlan parse_fit(std::string_view text, const Sample& data) {
  const SyntaxTree tree(SpecSource::literal_or_file(text));
  FitPlan plan = CallBinder(tree.root(), data, {0, data.dimension()}).bind();
  plan.options.weights.assign(data.weights().begin(), data.weights().end());
  for (Index column = 0; column < std::min(data.dimension(), plan.start.dimension()); ++column) {
    if (!data.categories(column).empty()) {
      refuse(column_name(data, column) + " holds text, and a fit needs numbers");
    }
    if (const std::optional<PointMass> mass = find_point_mass(data, column);
        mass && plan.start.space(column) != Space::discrete) {
      plan.warnings.push_back(
          {"point_mass", mass->describe(data, column, "the data") +
                             ", which no density describes. It may stand for a missing value."});
    }
  }
  if (plan.n_free == 0) {
    plan.warnings.push_back(
        {"nothing_estimated",
         "Every parameter of " + plan.start.spec() +
             " is fixed, so nothing is estimated. Write ? for each one to estimate, "
             "as in gamma(a=2, scale=?), or the family's name alone."});
  }
  return plan;
}

}  // namespace relent
