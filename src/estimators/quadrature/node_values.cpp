#include "estimators/quadrature/node_values.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "math/arrays.hpp"

namespace relent::detail::inline quadrature {

NodeValues::NodeValues(const Task& task)
    : ratios_(task, task.variance != Finiteness::unknown ||
                        (task.pair.p.support_set(0) && task.pair.q.support_set(0))),
      integrals_(task.formula().integrands().size()),
      columns_(task.formula()),
      perturbed_columns_(task.formula()) {
  std::iota(integrals_.begin(), integrals_.end(), 0);
  integrals_.insert(integrals_.end(), {first_mass, first_mass + 1});
}

double NodeValues::rounding_of_logs(Index i) const {
  const double size = 0.5 + std::abs(ratios_.log_density(Source::p)[i]) +
                      std::abs(ratios_.log_density(Source::q)[i]);
  return size < infinity ? epsilon * size : 0;
}

void NodeValues::evaluate(const Points& points, const double* log_weight) {
  const Index n = points.size();
  ratios_.evaluate(points, log_weight);
  const double* log_ratio = ratios_.log_ratio();
  const double* log_mass = ratios_.log_mass();
  for (Index i = 0; i < n; ++i) {
    perturbed_ratio_[i] = log_ratio[i] + std::copysign(rounding_of_logs(i), log_ratio[i]);
    // Past the bound, the mass is 0 or its integrand is blurred.
    mass_rounding_[i] =
        2 * epsilon * std::min(std::abs(log_mass[i]) + std::abs(log_weight[i]), 1e15);
    masses_[0][i] = ratios_.log_density(Source::p)[i] + log_weight[i];
    masses_[1][i] = ratios_.log_density(Source::q)[i] + log_weight[i];
  }
  for (Index i = ratios_.rescaled().any() ? 0 : n; i < n; ++i) {
    if (ratios_.rescaled()[i]) {
      perturbed_ratio_[i] = log_ratio[i];
      mass_rounding_[i] += 1e-10;  // The accuracy of an OverflowedTail.
    }
  }
  for (Batch& mass : masses_) {
    exp_each(n, mass, mass);
  }
  values_ = columns_.pointwise(n, log_ratio, log_mass);
  perturbed_values_ = perturbed_columns_.pointwise(n, perturbed_ratio_, log_mass);
}

int NodeValues::sign(Index i) const {
  const double r = ratios_.log_ratio()[i];
  const bool is_clear = std::isinf(r) || std::abs(r) > 16 * std::abs(perturbed_ratio_[i] - r);
  return !is_clear || r == 0 ? 0 : r > 0 ? 1 : -1;
}

PartialIntegral NodeValues::sum(std::size_t k, Index start, std::span<const double> weights) const {
  const double* value = values(k) + start;
  const Index n = std::ssize(weights);
  if (k >= first_mass) {
    return {std::inner_product(weights.begin(), weights.end(), value, 0.0)};
  }
  const double* perturbed = perturbed_values_[k].values + start;
  const double shift = perturbed_values_[k].log_scale - values_[k].log_scale;
  PartialIntegral integral{.log_scale = values_[k].log_scale};
  // The rounding error of the log integrand, at the highest node of the batch.
  const double blur = std::abs(shift) + epsilon * std::abs(integral.log_scale);
  if (blur > 1e-3 && integral.log_scale > -1e300) {
    // A steep log density magnifies the rounding of x, and a peak's width in t is 1e-16 at least.
    integral.value =
        *std::max_element(value, value + n) * std::accumulate(weights.begin(), weights.end(), 0.0);
    integral.noise = integral.value * (256 * blur + 40);
    integral.is_blurred = true;
    return integral;
  }
  const double to_scale = shift == 0 ? 1 : std::exp(std::min(shift, 1.0));
  for (Index i = 0; i < n; ++i) {
    if (weights[i] != 0) {
      integral.value += weights[i] * value[i];
      integral.noise += std::abs(weights[i]) * (std::abs(perturbed[i] * to_scale - value[i]) +
                                                std::abs(value[i]) * mass_rounding_[start + i]);
    }
  }
  if (!std::isfinite(integral.noise)) {
    integral.noise = 0;
  }
  for (Index i = ratios_.dropped().any() ? 0 : n; i < n; ++i) {
    if (ratios_.dropped()[start + i]) {
      integral.error = std::abs(
          *std::ranges::max_element(value, value + n, {}, [](double x) { return std::abs(x); }));
      break;
    }
  }
  return integral;
}

}  // namespace relent::detail::inline quadrature
