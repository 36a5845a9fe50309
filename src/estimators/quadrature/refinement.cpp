#include "estimators/quadrature/refinement.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/compensated_sum.hpp"
#include "engine/result.hpp"
#include "engine/stopping.hpp"
#include "estimators/quadrature/mass_check.hpp"

namespace relent::detail::inline quadrature {
namespace {

constexpr Tolerance default_goal{.relative = 1e-11};
// Without a tolerance of the user's, a result that is this good needs no warning.
constexpr Tolerance default_promise{.relative = 1e-7};

double rescaled(double value, double log_factor) { return Scaled{value, log_factor}.plain(); }

Scaled integral_of(const std::vector<Subinterval>& subintervals, std::size_t k) {
  double log_scale = -infinity;
  for (const Subinterval& subinterval : subintervals) {
    if (subinterval.integrals[k].value != 0) {
      log_scale = std::max(log_scale, subinterval.integrals[k].log_scale);
    }
  }
  if (log_scale == -infinity) {
    return {};
  }
  CompensatedSum sum;
  for (const Subinterval& subinterval : subintervals) {
    sum.add(
        rescaled(subinterval.integrals[k].value, subinterval.integrals[k].log_scale - log_scale));
  }
  return {sum.value(), log_scale};
}

ValueAndGradient combine_subintervals(const Formula& formula,
                                      const std::vector<Subinterval>& subintervals) {
  std::array<Scaled, ValueAndGradient::max_integrals> integrals{};
  for (std::size_t k = 0; k < formula.integrands().size(); ++k) {
    integrals[k] = integral_of(subintervals, k);
  }
  return formula.value_of(std::span(integrals).first(formula.integrands().size()));
}

/// What one field of a subinterval's integrals amounts to in the divergence.
double effect(const Subinterval& subinterval, double PartialIntegral::*field,
              const ValueAndGradient& combined) {
  double sum = 0;
  for (std::size_t k = 0; k < first_mass; ++k) {
    const PartialIntegral& integral = subinterval.integrals[k];
    if (const Scaled& slope = combined.gradient[k]; slope.value != 0 && integral.*field != 0) {
      sum +=
          rescaled(std::abs(slope.value * integral.*field), slope.log_scale + integral.log_scale);
    }
  }
  return sum;
}

struct Errors {
  double total = 0;
  /// The part that is not down to rounding.
  double of_rules = 0;
  /// What a relative error of 1 in the integrals would amount to.
  double unit = 0;
  /// For each subinterval, what refining it could remove.
  std::vector<double> removable{};
};

Errors errors_of(const std::vector<Subinterval>& subintervals, const ValueAndGradient& combined) {
  Errors errors{.total = 4 * std::numeric_limits<double>::epsilon() * std::abs(combined.value)};
  errors.removable.reserve(subintervals.size());
  for (const Subinterval& subinterval : subintervals) {
    const double error = effect(subinterval, &PartialIntegral::error, combined);
    const double noise = effect(subinterval, &PartialIntegral::noise, combined);
    const double size = effect(subinterval, &PartialIntegral::value, combined);
    const bool is_real = error > noise;
    errors.total += error + noise;
    errors.unit += size;
    errors.of_rules += is_real ? error : 0;
    errors.removable.push_back(is_real && subinterval.can_be_refined ? error : 0);
  }
  return errors;
}

}  // namespace

PairEstimate refine_until_done(const Task& task, std::vector<Subinterval> subintervals,
                               const Refine& refine) {
  constexpr int most_rounds = 200;
  const std::size_t most_subintervals = 4 * subintervals.size() + 4000;
  for (int round = 0;; ++round) {
    const ValueAndGradient combined = combine_subintervals(task.formula(), subintervals);
    PairEstimate result{.value = combined.value, .method = Method::quadrature};
    if (std::isinf(result.value)) {
      return result;
    }
    const Errors errors = errors_of(subintervals, combined);
    const double allowed = task.tolerance.value_or(default_goal).allowed(result.value);
    // Errors are linearised, so a logarithm would forgive an integral that is not resolved at all.
    const double goal = std::min(allowed / 2, 1e-6 * errors.unit);
    // A subinterval is left alone if all like it together would use half of the goal.
    const double negligible = goal / 2 / static_cast<double>(subintervals.size());

    const MassCheck masses(subintervals);

    std::vector<Subinterval> worst;
    std::vector<Subinterval> kept;
    const bool is_done = errors.total <= goal;
    for (std::size_t i = 0; i < subintervals.size() && !(is_done && masses.passes()); ++i) {
      const bool matters = !is_done && errors.removable[i] > negligible;
      (matters || masses.wants_refined(subintervals[i]) ? worst : kept).push_back(subintervals[i]);
    }
    task.progress.reached(0);
    if (worst.empty() || round == most_rounds || subintervals.size() > most_subintervals ||
        task.progress.stopped()) {
      // Mass that is missing could hold a part of the value, or add about itself to it.
      const double unseen = masses.discrepancy() * (1 + std::abs(result.value));
      result.std_error = errors.total + unseen;
      if (task.progress.stopped()) {
        return result;
      }
      result.warnings = masses.warnings(task.pair);
      const bool falls_short = task.tolerance
                                   ? half_width(result.std_error, infinity) > allowed
                                   : errors.of_rules > default_promise.allowed(result.value);
      if (falls_short) {
        result.warnings.push_back(tolerance_not_met("the limit of quadrature"));
      }
      return result;
    }
    subintervals = refine(worst);
    subintervals.insert(subintervals.end(), kept.begin(), kept.end());
  }
}

}  // namespace relent::detail::inline quadrature
