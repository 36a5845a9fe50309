#pragma once

#include "math/batch.hpp"
#include "nn/losses/affine_maps.hpp"
#include "nn/losses/sampling_plan.hpp"

namespace relent::detail::inline losses {

/// Estimates by Monte Carlo the divergence of weights from one prior, and its gradient, in fixed
/// memory. A weight whose divergence is infinite has a gradient of 0.
class McWeightDivergence {
 public:
  McWeightDivergence(const SamplingPlan& plan, double prior_mu, double prior_sigma,
                     RandomStream& stream);

  /// The sum over at most `batch_size` weights. `grad_mu` and `grad_rho` may both be null.
  double sum(Index count, const double* mu, const double* rho, double* grad_mu, double* grad_rho);

 private:
  /// The sums over draws, for each slot of a batch (see AffineMaps), of the divergence's terms and
  /// of their derivatives in the location and scale of the distribution `plan_.moving`.
  struct Sums {
    Batch value;
    Batch location;
    Batch scale;
    /// The terms of `location` from `add_extreme_score`, already divided by the moving side's
    /// sigma.
    Batch extreme_location;
  };

  void set_maps(Index count, Index slots, const double* mu, const double* rho);
  void add_draws(Source source, Index n, bool with_gradient);
  void add_scores_at(const Points& points, double* weight);
  /// Adds one draw's score-function gradient terms to `sums_`. The log density is differenced in
  /// log|x - origin|, since its slope in x may overflow or underflow.
  void add_extreme_score(const Point& point, Index slot, double weight);
  void add_jumps(Index count);
  /// The integrand F (see mc_estimator.cpp) at one point of the moving side, for each of `n` slots.
  void integrand(double log_moving, const double* log_fixed, Index n, double* out) const;
  /// The fixed side's standardised log density at one point of the moving side, for `n` slots.
  void fixed_log_density_at(double point, Index n, double* out);
  [[nodiscard]] double moving_log_sigma(Index slot) const;
  [[nodiscard]] bool uses_score_function() const { return plan_.kl_first == plan_.moving; }

  const SamplingPlan& plan_;
  Pair pair_;
  double prior_mu_;
  double prior_sigma_;
  double log_prior_sigma_;
  RandomStream& stream_;
  double moving_weight_;
  double fixed_weight_;

  PointBuffer drawn_{1, batch_size};
  PointBuffer mapped_{1, batch_size};
  AffineMaps maps_;
  /// The true log(sigma / prior_sigma). `maps_` may hold a larger value: see `set_maps`.
  Batch log_scale_;
  Batch dlog_sigma_drho_;
  Batch baseline_;
  Sums sums_;
};

}  // namespace relent::detail::inline losses
