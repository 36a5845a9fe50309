#include "estimators/smc/pool.hpp"

#include <algorithm>
#include <cmath>

#include "divergence/log_ratio.hpp"
#include "math/batch.hpp"
#include "math/scalar.hpp"

namespace relent::detail::inline smc {
namespace {

/// Shifts log densities so that they integrate to 1. Returns each point's mass, and the shift.
std::pair<Vector, double> normalise_over(const Vector& log_volumes, Vector& log_densities) {
  Vector masses(log_volumes.size());
  std::ranges::transform(log_volumes, log_densities, masses.begin(), std::plus());
  const double log_total = normalise_logs(masses);
  std::ranges::for_each(log_densities, [=](double& each) { each -= log_total; });
  return {std::move(masses), log_total};
}

}  // namespace

Pool::Pool(const Draws& draws, Index count, Index dimension, double log_constant, double emphasis)
    : dimension_(dimension), log_constant_(log_constant), log_emphasis_(std::log(emphasis)) {
  append(draws, std::min(count, draws.size()), draws.log_density);
}

void Pool::add(const AnyDistribution& approximation, const Draws& draws, const Vector& log_target) {
  approximations_.push_back(approximation);
  append(draws, draws.size(), log_target);
}

void Pool::append(const Draws& draws, Index count, const Vector& log_target) {
  Vector weights(draws.log_weights.begin(), draws.log_weights.begin() + count);
  normalise_logs(weights);
  for (Index i = 0; i < count; ++i) {
    if (weights[i] > 1e-14) {
      std::copy_n(&draws.x[i * dimension_], dimension_, std::back_inserter(x_));
      log_target_.push_back(log_target[i] - log_constant_);
      log_shares_.push_back(std::log(weights[i]) + (approximations_.empty() ? log_emphasis_ : 0));
    }
  }
  log_volumes_ = log_target_;
  std::ranges::for_each(log_volumes_, [&](double& each) { each += log_emphasis_; });
  for (const AnyDistribution& each : approximations_) {
    std::ranges::transform(log_volumes_, each.log_pdf(x_), log_volumes_.begin(), log_add_exp);
  }
  std::ranges::transform(
      log_shares_, log_volumes_, log_volumes_.begin(),
      [](double share, double sum) { return std::isfinite(sum) ? share - sum : -infinity; });
  log_constant_ += normalise_over(log_volumes_, log_target_).second;
}

double Pool::divergence(const Formula& formula, Source target, const AnyDistribution& other) const {
  Vector log_other = other.log_pdf(x_);
  const auto [masses, log_total] = normalise_over(log_volumes_, log_other);
  if (!std::isfinite(log_total)) {
    return infinity;
  }
  const Vector& log_p = target == Source::p ? log_target_ : log_other;
  const Vector& log_q = target == Source::p ? log_other : log_target_;
  std::vector<Scaled> integrals(formula.integrands().size());
  for_each_piece(size(), batch_size, [&](Index start, Index n) {
    Batch log_ratio;
    Batch log_mass;
    Batch room;
    compare_densities(n, &log_p[start], &log_q[start], &log_volumes_[start], log_ratio, log_mass);
    for (std::size_t k = 0; k < integrals.size(); ++k) {
      const ScaledValues found = formula.integrands()[k]->pointwise(n, log_ratio, log_mass, room);
      integrals[k] =
          integrals[k] + Scaled{total_of({found.values, found.values + n}), found.log_scale};
    }
  });
  const double scarcity = static_cast<double>(size()) / 20 / effective_size(masses);
  return formula.value_of(integrals).value + square(log_total) +
         square(std::log(std::max(scarcity, 1.0)));
}

}  // namespace relent::detail::inline smc
