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

/// The mean log density of `data` at `numbers` (shapes, loc, scale), or -inf if they are invalid.
double mean_log_likelihood(const Family& family, std::span<const double> numbers,
                           const FitSample& data);

/// What a maximum likelihood search needs to know of a continuous family.
struct FitProblem {
  const Family* family = nullptr;
  FitRules rules{};
  Interval edges{};  ///< The support at loc 0, scale 1; the whole line if free shapes move it.
};

/// The result of a maximum likelihood search.
struct FitOutcome {
  std::vector<double> numbers{};  ///< The parameters found: the shapes, then loc and scale.
  double value = 0;               ///< The mean log likelihood at `numbers`.
  std::string failure{};          ///< Why no maximum was found, or empty if one was.
};

/// Maximises the likelihood over the parameters that `fixed` leaves out. If an edge can move onto a
/// point of infinite density, as a gamma's loc can, it seeks the best maximum away from that edge.
FitOutcome search_likelihood(const FitProblem& problem, const FitSample& data,
                             const FitValues& fixed);

}  // namespace relent::detail::inline fit
