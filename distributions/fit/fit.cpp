#include "distributions/fit/fit.hpp"

#include <algorithm>
#include <numeric>

#include "core/checks.hpp"
#include "core/text.hpp"
#include "distributions/composite/composite.hpp"
#include "distributions/copulas/copula_model.hpp"
#include "distributions/families/families.hpp"
#include "distributions/fit/refinement.hpp"
#include "distributions/model/sample.hpp"
#include "relent/composite.hpp"
#include "relent/fit.hpp"

namespace relent {
namespace detail::inline fit {
namespace {

/// Refuses a path, such as "marginals[1].loc", that leads to no parameter.
void require_path(const Model& model, std::string_view path) {
  const std::string_view name = path.substr(0, path.find_first_of("[."));
  const ParameterValue value = model.arguments()[find_parameter(model.family(), name)];
  const std::string_view rest = path.substr(name.size());
  if (rest.empty()) {
    return;
  }
  const std::string owner(name);
  const std::string subject = "fit: cannot fix '" + std::string(path) + "': ";
  if (value.kind() == ParameterValue::Kind::copula && rest.starts_with('.')) {
    find_parameter(value.copula().detail_model().kind().family, rest.substr(1));
    return;
  }
  if (value.kind() == ParameterValue::Kind::distribution && rest.starts_with('.')) {
    require_path(require_built_in(value.distribution(), "named parameters"), rest.substr(1));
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
  for (const AnyDistribution& marginal : model.argument(0).distributions()) {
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
      {affine_family, fit_affine},
      {bernoulli_family, fit_bernoulli},
      {binomial_family, fit_binomial},
      {categorical_family, fit_categorical},
      {dirichlet_family, fit_dirichlet},
      {geometric_family, fit_geometric},
      {joint_copula_family, fit_joint_copula},
      {joint_independent_family, fit_joint_independent},
      {mixture_family, fit_mixture},
      {multinomial_family, fit_multinomial},
      {multivariate_normal_family, fit_multivariate_normal},
      {multivariate_t_family, fit_multivariate_t},
      {negative_binomial_family, fit_negative_binomial},
      {poisson_family, fit_poisson},
      {truncated_family, fit_truncated},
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

/// Checked data, without the points of no weight.
class FitData {
 public:
  FitData(Values values, Index dimension, const FitOptions& options)
      : all_{values, dimension, {}, options.censored} {
    if (values.empty() || std::ssize(values) % dimension != 0) {
      refuse("fit: the data must be one or more points of " + std::to_string(dimension) +
             " numbers each, but there are " + std::to_string(values.size()) + " numbers");
    }
    for (const double value : values) {
      require_finite("fit", "each number in the data", value);
    }
    check_censoring();
    count_ = static_cast<double>(all_.size());
    if (!options.weights.empty()) {
      weighted_ = without_weightless_rows(
          Sample({values.begin(), values.end()}, dimension, {.weights = options.weights}));
      for (Index i = 0; i < std::ssize(options.censored); ++i) {
        censored_.insert(censored_.end(), options.weights[i] > 0 ? 1 : 0, options.censored[i]);
      }
      all_ = {weighted_->values(), dimension, weighted_->weights(), censored_};
      count_ = std::accumulate(options.weights.begin(), options.weights.end(), 0.0);
    }
    if (std::ranges::count(all_.censored, 0) == all_.size()) {
      all_.censored = {};
    } else if (std::abs(std::accumulate(all_.censored.begin(), all_.censored.end(), 0.0)) ==
               static_cast<double>(all_.size())) {
      refuse("fit: every point is censored on the same side, so the likelihood has no maximum");
    }
  }
  FitData(const FitData&) = delete;
  FitData& operator=(const FitData&) = delete;

  [[nodiscard]] const Observations& all() const { return all_; }

  /// The result for a maximum that `free` has at these numbers.
  [[nodiscard]] Fit conclude(const AnyDistribution& best, FreeParameters& free,
                             const std::vector<double>& numbers) const {
    const double log_likelihood = count_ * mean_log_likelihood(best, all_);
    if (!std::isfinite(log_likelihood)) {
      refuse("the density of " + quote(best.spec()) + " is " +
             (std::ranges::count(best.log_pdf(all_.values), infinity) > 0 ? "infinite" : "0") +
             " at a point of the data");
    }
    return {best, log_likelihood, free.values(numbers),
            free.std_errors(covariance_of_estimates(free, numbers, all_, count_))};
  }

 private:
  void check_censoring() const {
    if (!all_.censored.empty() &&
        (all_.dimension > 1 || std::ssize(all_.censored) != all_.size())) {
      refuse("fit: censored needs data of one column, and a number for each of the " +
             std::to_string(all_.size()) + " points, but it has " +
             std::to_string(all_.censored.size()));
    }
    for (const double kind : all_.censored) {
      if (kind != 0 && std::abs(kind) != 1) {
        refuse_value("fit", "each number in censored", "0 (exact), 1 (at least) or -1 (at most)",
                     kind);
      }
    }
  }

  Observations all_;
  std::optional<Sample> weighted_;
  std::vector<double> censored_;
  double count_ = 0;  ///< The sum of the weights.
};

/// With censoring, the search starts from a fit that takes every value for exact, or the exact
/// alone.
AnyDistribution fit_built_in(const Distribution& start, const Observations& data,
                             const FitOptions& options) {
  const Model& model = require_built_in(start, "fit");
  for (const std::string& path : options.fixed.value_or(std::vector<std::string>{})) {
    require_path(model, path);
  }
  const FixedParameters fixed(options.fixed);
  if (data.censored.empty()) {
    return fit_model(model, data, fixed);
  }
  std::vector<double> exact;
  for (Index i = 0; i < data.size(); ++i) {
    exact.insert(exact.end(), data.censored[i] == 0 ? 1 : 0, data.values[i]);
  }
  return first_refinement({[&] {
                             return fit_model(model, {data.values, 1, data.weights}, fixed);
                           },
                           [&] { return start.fit(exact, {options.fixed}); },
                           [&] { return model.family().make(model.arguments()); }},
                          data, fixed);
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
  detail::require_built_in(*this, "fit");
  return detail::fit_built_in(*this, detail::FitData(data, dimension(), options).all(), options);
}

Fit maximum_likelihood(const Distribution& start, Values data, const FitOptions& options) {
  const detail::FitData checked(data, start.dimension(), options);
  const AnyDistribution best = detail::fit_built_in(start, checked.all(), options);
  detail::FreeParameters free(best, detail::FixedParameters(options.fixed));
  return checked.conclude(best, free, free.start());
}

Fit maximum_likelihood(const std::function<AnyDistribution(const Parameters&)>& build,
                       const Parameters& start, Values data, const FitOptions& options) {
  std::vector<std::string_view> names;
  std::ranges::transform(start, std::back_inserter(names),
                         [](const auto& each) -> std::string_view { return each.first; });
  for (const std::string& name : options.fixed.value_or(std::vector<std::string>{})) {
    detail::find_name("parameter", name, names);
  }
  const detail::FitData checked(data, build(start).dimension(), options);
  detail::FreeParameters free(build, start, detail::FixedParameters(options.fixed));
  bool is_converged = false;
  const std::optional<std::vector<double>> top =
      detail::climb_likelihood(free, checked.all(), is_converged);
  const std::optional<AnyDistribution> best = top ? free.build(*top) : std::nullopt;
  if (!top || !best || !is_converged) {
    detail::refuse(top ? "fit: the likelihood keeps rising, so it may have no maximum"
                       : "fit: the likelihood is 0 or infinite at the start; give a start whose "
                         "support holds the data");
  }
  return checked.conclude(*best, free, *top);
}

}  // namespace relent
