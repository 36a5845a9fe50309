#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "distributions/model/model.hpp"

namespace relent::detail::inline fit {

/// Points one after another, as `rvs` returns them.
struct Observations {
  std::span<const double> values;
  Index dimension = 1;
  std::span<const double> weights{};   ///< Positive, with a mean of 1. Empty if all are equal.
  std::span<const double> censored{};  ///< As FitOptions::censored. Only `refine_fit` reads it.

  [[nodiscard]] double weight(Index point) const { return weights.empty() ? 1 : weights[point]; }
  [[nodiscard]] Index size() const { return std::ssize(values) / dimension; }
  [[nodiscard]] std::vector<double> column(Index coordinate) const;  ///< One value per point.
};

/// The parameters of one distribution that a fit must leave as they are.
class FixedParameters {
 public:
  /// The paths are those of FitOptions::fixed, such as "marginals[1].loc".
  explicit FixedParameters(const std::optional<std::vector<std::string>>& paths);

  /// Whether a parameter is fixed, or with an empty name whether all are. `by_default` is the
  /// answer when the user has not said what is fixed.
  [[nodiscard]] bool contains(std::string_view name, bool by_default = false) const;
  /// What is fixed inside the parameter `name`, or inside its item `index`.
  [[nodiscard]] FixedParameters within(std::string_view name,
                                       std::optional<Index> index = {}) const;

 private:
  /// The fixed parameters' paths, normalised by `fold_name`, if given. An empty path fixes all.
  std::optional<std::vector<std::string>> paths_;
};

/// Whether a parameter is fixed when the user has not said what is.
bool is_fixed_by_default(const Model& model, std::string_view name);

/// Finds the distribution of greatest likelihood among those that share the family and the fixed
/// parameters of `model`. The data are finite, not empty, and of its dimension. Throws, with the
/// reason, if there is none.
using FamilyFit = AnyDistribution(const Model& model, const Observations& data,
                                  const FixedParameters& fixed);

/// The maximum likelihood fit of any family with loc and scale, by its FitRules.
FamilyFit fit_continuous;
FamilyFit fit_bernoulli, fit_binomial, fit_categorical, fit_geometric, fit_multinomial,
    fit_negative_binomial, fit_poisson;
FamilyFit fit_dirichlet, fit_multivariate_normal, fit_multivariate_t;
FamilyFit fit_affine, fit_joint_copula, fit_truncated;
/// Fits a mixture by maximum likelihood. Every component must be normal, or be fixed whole.
FamilyFit fit_mixture;

/// Fits a marginal of a joint distribution. A user's own class must be fixed whole.
AnyDistribution fit_marginal(const AnyDistribution& distribution, const Observations& data,
                             const FixedParameters& fixed);

}  // namespace relent::detail::inline fit
