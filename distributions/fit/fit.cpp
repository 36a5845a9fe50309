#include "distributions/fit/fit.hpp"

#include <algorithm>
#include <array>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/families/families.hpp"
#include "distributions/model/sample.hpp"
#include "relent/composite.hpp"

namespace relent {
namespace detail::inline fit {
namespace {

/// Refuses a path, such as "marginals[1].loc", that leads to no parameter.
void require_path(const Model& model, std::string_view path) {
  const std::string_view name = path.substr(0, path.find_first_of("[."));
  const ParameterValue& value = model.arguments()[find_parameter(model.family(), name)];
  const std::string_view rest = path.substr(name.size());
  if (rest.empty()) {
    return;
  }
  const std::string owner(name);
  const std::string subject = "fit: cannot fix '" + std::string(path) + "': ";
  if (value.kind() == ParameterValue::Kind::copula && rest.starts_with('.')) {
    constexpr std::array<std::string_view, 1> names{"theta"};
    find_name("copula parameter", rest.substr(1), names);
    return;
  }
  if (value.kind() != ParameterValue::Kind::distributions) {
    refuse(subject + owner + " is " + describe(value.kind()) +
           ", and nothing inside it has a name");
  }
  const std::vector<AnyDistribution>& items = value.distributions();
  const std::string_view item = rest.substr(0, rest.find('.'));
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (item == "[" + std::to_string(i) + "]") {
      if (item != rest) {
        require_path(require_built_in(items[i], "named parameters"), rest.substr(item.size() + 1));
      }
      return;
    }
  }
  refuse(subject + "the items are " + owner + "[0] to " + owner + "[" +
         std::to_string(items.size() - 1) + "]");
}

AnyDistribution fit_joint_independent(const Model& model, const Observations& data,
                                      const FixedParameters& fixed) {
  std::vector<AnyDistribution> fits;
  Index start = 0;
  for (const AnyDistribution& marginal : model.arguments()[0].distributions()) {
    const Index width = marginal.dimension();
    const Index index = std::ssize(fits);
    std::vector<double> values(data.size() * width);
    for (Index i = 0; i < data.size(); ++i) {
      std::copy_n(&data.values[i * data.dimension + start], width, &values[i * width]);
    }
    try {
      fits.push_back(
          fit_marginal(marginal, {values, width, data.weights}, fixed.within("marginals", index)));
    } catch (const std::invalid_argument& error) {
      refuse("marginals[" + std::to_string(index) + "]: " + error.what());
    }
    start += width;
  }
  return JointIndependent(fits);
}

AnyDistribution fit_model(const Model& model, const Observations& data,
                          const FixedParameters& fixed) {
  constexpr std::pair<const Family& (*)(), FamilyFit*> table[] = {
      {binomial_family, fit_binomial},
      {categorical_family, fit_categorical},
      {dirichlet_family, fit_dirichlet},
      {joint_copula_family, fit_joint_copula},
      {joint_independent_family, fit_joint_independent},
      {mixture_family, fit_mixture},
      {multinomial_family, fit_multinomial},
      {multivariate_normal_family, fit_multivariate_normal},
      {poisson_family, fit_poisson},
  };
  for (const auto& [family, fit_family] : table) {
    if (model.is_of(family())) {
      return fit_family(model, data, fixed);
    }
  }
  if (model.family().parameters.back().name != "scale") {
    refuse(std::string(model.family().name) + " cannot be fitted");
  }
  return fit_continuous(model, data, fixed);
}

}  // namespace

std::vector<double> Observations::column(Index coordinate) const {
  std::vector<double> column(size());
  for (Index i = 0; i < size(); ++i) {
    column[i] = values[i * dimension + coordinate];
  }
  return column;
}

FixedParameters::FixedParameters(const std::optional<std::vector<std::string>>& paths)
    : paths_(paths) {
  if (paths_) {
    std::transform(paths_->begin(), paths_->end(), paths_->begin(), fold_name);
  }
}

bool FixedParameters::contains(std::string_view name, bool by_default) const {
  const std::string folded = fold_name(name);
  return paths_ ? std::any_of(paths_->begin(), paths_->end(),
                              [&](const auto& path) { return path.empty() || path == folded; })
                : by_default;
}

FixedParameters FixedParameters::within(std::string_view name, std::optional<Index> index) const {
  if (!paths_) {
    return *this;
  }
  const std::string item = fold_name(name) + (index ? "[" + std::to_string(*index) + "]" : "");
  std::vector<std::string> inner;
  if (contains(name) || contains(item)) {
    inner.emplace_back();
  }
  for (const std::string& path : *paths_) {
    if (path.starts_with(item + ".")) {
      inner.push_back(path.substr(item.size() + 1));
    }
  }
  return FixedParameters(inner);
}

AnyDistribution fit_marginal(const AnyDistribution& distribution, const Observations& data,
                             const FixedParameters& fixed) {
  return fixed.contains("") ? distribution
                            : fit_model(require_built_in(distribution, "fit"), data, fixed);
}

}  // namespace detail::inline fit

AnyDistribution Distribution::fit(Values data, const FitOptions& options) const {
  const detail::Model& model = detail::require_built_in(*this, "fit");
  for (const std::string& path : options.fixed.value_or(std::vector<std::string>{})) {
    detail::require_path(model, path);
  }
  if (data.empty() || std::ssize(data) % dimension() != 0) {
    detail::refuse("fit: the data must be one or more points of " + std::to_string(dimension()) +
                   " numbers each, but there are " + std::to_string(data.size()) + " numbers");
  }
  for (const double value : data) {
    detail::require_finite("fit", "each number in the data", value);
  }
  const detail::FixedParameters fixed(options.fixed);
  if (options.weights.empty()) {
    return detail::fit_model(model, {data, dimension()}, fixed);
  }
  const Sample weighted = detail::without_weightless_rows(
      Sample({data.begin(), data.end()}, dimension(), {.weights = options.weights}));
  return detail::fit_model(model, {weighted.values(), dimension(), weighted.weights()}, fixed);
}

}  // namespace relent
