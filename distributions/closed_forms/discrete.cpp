// Closed forms between discrete families.
#include <algorithm>
#include <array>
#include <cmath>

#include "core/compensated_sum.hpp"
#include "distributions/closed_forms/formulas.hpp"
#include "distributions/families/families.hpp"
#include "distributions/kernels/mass_pairs.hpp"
#include "math/constants.hpp"
#include "relent/discrete.hpp"

namespace relent::detail::inline closed_forms {
namespace {

/// The masses of success and of failure in one trial of two binomials.
std::array<MassPair, 2> binomial_outcomes(const Model& p, const Model& q) {
  const double a = shape_of(p, 1);
  const double b = shape_of(q, 1);
  return {MassPair{a, b}, MassPair{1 - a, 1 - b, b - a}};
}

std::vector<MassPair> categorical_outcomes(const Model& p, const Model& q) {
  return pair_masses(categorical_probabilities(p), categorical_probabilities(q));
}

std::vector<MassPair> multinomial_outcomes(const Model& p, const Model& q) {
  return pair_masses(multinomial_probabilities(p), multinomial_probabilities(q));
}

}  // namespace

std::optional<double> kl_poisson(const Model& p, const Model& q) {
  return kl_term({shape_of(p), shape_of(q)});
}

std::optional<double> log_affinity_poisson(const Model& p, const Model& q, double alpha) {
  return -affinity_gap({shape_of(p), shape_of(q)}, alpha);
}

std::optional<double> kl_binomial(const Model& p, const Model& q) {
  return kl_of_trials(shape_of(p), binomial_outcomes(p, q));
}

std::optional<double> log_affinity_binomial(const Model& p, const Model& q, double alpha) {
  return log_affinity_of_trials(shape_of(p), binomial_outcomes(p, q), alpha);
}

std::optional<double> kl_categorical(const Model& p, const Model& q) {
  return kl_of_trials(1, categorical_outcomes(p, q));
}

std::optional<double> log_affinity_categorical(const Model& p, const Model& q, double alpha) {
  return log_affinity_of_trials(1, categorical_outcomes(p, q), alpha);
}

std::optional<double> tv_categorical(const Model& p, const Model& q) {
  CompensatedSum sum;
  for (const MassPair& pair : categorical_outcomes(p, q)) {
    sum.add(std::abs(pair.difference));
  }
  return std::min(sum.value() / 2, 1.0);
}

// With unequal n the two share no point, which the supports of single coordinates do not show.
std::optional<double> kl_multinomial(const Model& p, const Model& q) {
  const double n = shape_of(p);
  return n == shape_of(q) ? kl_of_trials(n, multinomial_outcomes(p, q)) : infinity;
}

std::optional<double> log_affinity_multinomial(const Model& p, const Model& q, double alpha) {
  const double n = shape_of(p);
  return n == shape_of(q) ? log_affinity_of_trials(n, multinomial_outcomes(p, q), alpha)
                          : (alpha - 1) * infinity;
}

// The mean number of trials, n / p, times the divergence of one trial.
std::optional<double> kl_negative_binomial(const Model& p, const Model& q) {
  const AnyDistribution a = Binomial(1, shape_of(p, 1));
  const AnyDistribution b = Binomial(1, shape_of(q, 1));
  const std::optional<double> of_trial = kl_binomial(Access::model(a), Access::model(b));
  return of_trial ? std::optional(shape_of(p) / shape_of(p, 1) * *of_trial) : of_trial;
}

// If one trial's affinity is s + f, for a success and a failure, the geometric series gives s / (1
// - f).
std::optional<double> log_affinity_negative_binomial(const Model& p, const Model& q, double alpha) {
  const AnyDistribution a = Binomial(1, shape_of(p, 1));
  const AnyDistribution b = Binomial(1, shape_of(q, 1));
  const std::optional<double> of_trial =
      log_affinity_binomial(Access::model(a), Access::model(b), alpha);
  const Wide success =
      shape_of(p, 1) * std::pow(Wide{shape_of(p, 1)} / shape_of(q, 1), Wide{alpha} - 1);
  const Wide excess = -std::expm1(Wide{of_trial.value_or(not_a_number)}) / success;
  // Near -1 the series is about to diverge, and rounding would decide.
  if (!(std::abs(excess + 1) > 1e-4)) {
    return std::nullopt;
  }
  return excess < -1 ? infinity : static_cast<double>(-shape_of(p) * std::log1p(excess));
}

}  // namespace relent::detail::inline closed_forms
