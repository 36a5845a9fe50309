#pragma once

#include <functional>
#include <string_view>

#include "relent/any_distribution.hpp"
#include "relent/estimate.hpp"
#include "relent/sample.hpp"

namespace relent {

/// A fit that is ready to run, as `start.fit(data.values(), options)`.
struct FitPlan {
  /// Has the values of the fixed parameters, and stand-ins for the others.
  AnyDistribution start;
  FitOptions options{};
  /// The count that AIC takes: probabilities that sum to 1 count one fewer than their length, and
  /// a covariance matrix its lower triangle.
  Index n_free = 0;
  /// `point_mass`, if the family is continuous and the data pile up on one value, and
  /// `nothing_estimated`, if every parameter is fixed.
  std::vector<Warning> warnings{};
};

/// Reads a spec in which `?` marks what to estimate and the rest is fixed: "gamma(a=?, scale=2)".
/// A bare name estimates what `fit` does by default, and so do "binomial(10)" and
/// "truncated_normal(0, inf)", which give only what cannot be left out. The data give the lengths
/// of the lists that are to be estimated, and the options' weights. Categories are refused.
FitPlan parse_fit(std::string_view text, const Sample& data);

/// A distribution of greatest likelihood, with what is known of its error.
struct Fit {
  AnyDistribution distribution;
  double log_likelihood = 0;
  /// The estimated parameters, by their paths.
  Parameters parameters{};
  /// Theirs, in the same shapes, from the observed information. NaN stands where there is none, as
  /// for an edge of the support.
  Parameters std_errors{};
};

/// As `start.fit(data, options)`, with the likelihood and the standard errors.
Fit maximum_likelihood(const Distribution& start, Values data, const FitOptions& options = {});

/// Fits a class of your own, by a local search over the numbers and lists in `start`. `build` may
/// throw std::invalid_argument for values that are not allowed.
Fit maximum_likelihood(const std::function<AnyDistribution(const Parameters&)>& build,
                       const Parameters& start, Values data, const FitOptions& options = {});

}  // namespace relent
