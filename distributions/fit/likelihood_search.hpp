#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "distributions/fit/fit_rules.hpp"
#include "distributions/model/family.hpp"

namespace relent::detail::inline fit {

/// The distribution with these shapes, loc and scale, or nothing if they are not valid.
std::optional<AnyDistribution> try_make(const Family& family, std::span<const double> numbers);

/// The result is -inf for parameters that are not valid.
double mean_log_likelihood(const Family& family, std::span<const double> numbers,
                           const FitSample& data);

struct FitProblem {
  const Family* family = nullptr;
  FitRules rules{};
  /// The support at loc 0 and scale 1, or the whole line if free shapes can move it.
  Interval edges{};
};

struct FitOutcome {
  /// The parameters found: the shapes, then loc and scale.
  std::vector<double> numbers{};
  /// The mean log likelihood.
  double value = 0;
  /// Why no maximum was found, or empty if one was.
  std::string failure{};
};

/// Finds the parameters that `fixed` leaves out. Where an edge can be moved onto a point of
/// infinite density, as with a gamma's loc, the answer is the best maximum away from that edge, if
/// any.
FitOutcome search_likelihood(const FitProblem& problem, const FitSample& data,
                             const FitValues& fixed);

}  // namespace relent::detail::inline fit
