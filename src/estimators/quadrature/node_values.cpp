#include "estimators/quadrature/node_values.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "divergence/log_ratio.hpp"

namespace relent::detail::inline quadrature {

NodeValues::NodeValues(const Task& task)
    : edges_(task.pair), columns_(task.formula()), perturbed_columns_(task.formula()) {
  for (const Source source : sources) {
    const bool grows = !task.formula().growth(source).is_bounded();
    may_overflow_[static_cast<int>(source)] = grows && task.variance != Finiteness::unknown;
  }
}

void NodeValues::check_densities(const Points& points) const {
  for (const Source source : sources) {
    const double* log_density = source == Source::p ? log_p_ : log_q_;
    for (Index i = 0; i < points.size(); ++i) {
      if (!(log_density[i] < infinity)) {
        refuse_log_density(source, log_density[i], points, i, "");
      }
    }
  }
}

void NodeValues::evaluate(const Points& points, const double* log_weight) {
  const Index n = points.size();
  edges_.log_density(Source::p, points, log_p_.first(n));
  edges_.log_density(Source::q, points, log_q_.first(n));
  check_densities(points);
  compare_densities(n, log_p_, log_q_, log_weight, log_ratio_, log_mass_);
  any_is_lost_ = false;
  for (Index i = 0; i < n; ++i) {
    const double r = log_ratio_[i];
    // With more mass than this, an overflow of the ratio is all but one of the divergence.
    is_lost_[i] = std::isinf(r) && may_overflow_[r > 0 ? 0 : 1] && log_mass_[i] < -40;
    if (is_lost_[i]) {
      any_is_lost_ = true;
      log_ratio_[i] = 0;
      log_mass_[i] = -infinity;
    }
    const double size = 0.5 + std::abs(log_p_[i]) + std::abs(log_q_[i]);
    const double rounding = size < infinity ? std::numeric_limits<double>::epsilon() * size : 0;
    perturbed_ratio_[i] = log_ratio_[i] + std::copysign(rounding, r);
  }
  values_ = columns_.pointwise(n, log_ratio_, log_mass_);
  perturbed_values_ = perturbed_columns_.pointwise(n, perturbed_ratio_, log_mass_);
}

int NodeValues::sign(Index i) const {
  const double r = log_ratio_[i];
  const bool is_clear = std::isinf(r) || std::abs(r) > 16 * std::abs(perturbed_ratio_[i] - r);
  return !is_clear || r == 0 ? 0 : r > 0 ? 1 : -1;
}

PartialIntegral NodeValues::sum(std::size_t k, Index start, std::span<const double> weights) const {
  const double* value = values_[k].values + start;
  const double* perturbed = perturbed_values_[k].values + start;
  const double shift = perturbed_values_[k].log_scale - values_[k].log_scale;
  const double to_scale = shift == 0 ? 1 : std::exp(std::min(shift, 1.0));
  PartialIntegral integral{.log_scale = values_[k].log_scale};
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] != 0) {
      integral.value += weights[i] * value[i];
      integral.noise += std::abs(weights[i] * (perturbed[i] * to_scale - value[i]));
    }
  }
  if (!std::isfinite(integral.noise)) {
    integral.noise = 0;
  }
  const auto lost = std::span(is_lost_).subspan(start, weights.size());
  if (any_is_lost_ && std::find(lost.begin(), lost.end(), true) != lost.end()) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      integral.error = std::max(integral.error, std::abs(value[i]));
    }
  }
  return integral;
}

}  // namespace relent::detail::inline quadrature
