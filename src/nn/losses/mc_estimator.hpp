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

  /// Estimates the total divergence of `count` <= `batch_size` weights, and writes its gradient
  /// unless `grad_mu` and `grad_rho` are null.
  double sum(Index count, const double* mu, const double* rho, double* grad_mu, double* grad_rho);

 private:
  /// Sums over draws, per batch entry, of the divergence's terms and their derivatives.
  struct Sums {
    Batch value;     ///< The divergence's terms.
    Batch location;  ///< Derivatives in the location of the distribution `plan_.differentiated`.
    Batch scale;     ///< Derivatives in the log scale of the distribution `plan_.differentiated`.
    Batch extreme_location;  ///< Location terms from `add_extreme_score`, already over sigma.
  };

  /// Sets `maps_` and `baseline_` for `count` weights, repeated to fill `entries` batch entries.
  void set_maps(Index count, Index entries, const double* mu, const double* rho);
  /// Draws `n` points from the posterior or the prior, and adds their terms to `sums_`.
  void add_draws(Source source, Index n, bool with_gradient);
  /// Adds `weight` times the location and scale scores of the differentiated density to `sums_`.
  void add_scores_at(const Points& points, double* weight);
  /// Adds one draw's score-function gradient terms to `sums_`. The log density is differenced in
  /// log|x - origin|, since its slope in x may overflow or underflow.
  void add_extreme_score(const Point& point, Index entry, double weight);
  /// Adds the gradient terms from jumps of the differentiated density.
  void add_jumps(Index count);
  /// The divergence's integrand F(x, y) for one differentiated density x and `n` other densities y.
  void integrand(double log_x, const double* log_ys, Index n, double* out) const;
  /// Maps `point` from the differentiated distribution to the other, and writes its log density.
  void other_log_density_at(double point, Index n, double* out);
  /// log(sigma) of the distribution that is differentiated, posterior or prior, for a batch entry.
  [[nodiscard]] double differentiated_log_sigma(Index entry) const;
  /// Whether the divergence is a KL whose first argument is the differentiated density.
  [[nodiscard]] bool uses_score_function() const { return plan_.kl_first == plan_.differentiated; }

  const SamplingPlan& plan_;
  Pair pair_;  ///< The standardised posterior (p) and prior (q).
  double prior_mu_;
  double prior_sigma_;
  double log_prior_sigma_;
  RandomStream& stream_;
  double differentiated_weight_;  ///< The differentiated distribution's weight in the JS mixture.
  double other_weight_;           ///< The other distribution's weight in the JS mixture.

  PointBuffer drawn_{1, batch_size};   ///< A batch of draws from the posterior or the prior.
  PointBuffer mapped_{1, batch_size};  ///< The draws, in the other distribution's variable.
  AffineMaps maps_;
  Batch log_scale_;  ///< The true log(sigma / prior_sigma), which `set_maps` may raise in `maps_`.
  Batch dlog_sigma_drho_;
  Batch baseline_;  ///< Subtracted in the score-function gradient, to reduce its variance.
  Sums sums_;
};

}  // namespace relent::detail::inline losses
