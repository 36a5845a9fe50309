#pragma once

#include "math/batch.hpp"
#include "nn/losses/placements.hpp"
#include "nn/losses/plan.hpp"

namespace relent::detail::inline losses {

/// Estimates the divergence of weights from one prior, and its derivatives, in fixed memory. A
/// weight whose divergence is infinite has derivatives of 0.
class WeightEstimator {
 public:
  WeightEstimator(const SamplingPlan& plan, double prior_mu, double prior_sigma,
                  RandomStream& stream);

  /// The sum over at most `batch_size` weights. The derivatives may both be null.
  double sum(Index count, const double* mu, const double* rho, double* by_mu, double* by_rho);

 private:
  /// The sums of each slot. The derivatives are those of `add_scores`.
  struct Sums {
    Batch value;
    Batch location;
    Batch scale;
    /// A part of `location` that is already over the mover's sigma.
    Batch far_location;
  };

  void place(Index count, Index slots, const double* mu, const double* rho);
  void add_draws(Source source, Index n, bool with_gradient);
  void add_scores_at(const Points& points, double* weight);
  void add_far_score(const Point& point, Index slot, double weight);
  void add_jumps(Index count);
  /// F at one point of the mover's, for each of `n` slots.
  void integrand(double log_mover, const double* log_fixed, Index n, double* out) const;
  /// The other side's standard log density at one point of the mover's, for each of `n` slots.
  void fixed_log_density_at(double point, Index n, double* out);
  [[nodiscard]] double log_sigma_of_mover(Index slot) const;
  [[nodiscard]] bool is_score_kl() const { return plan_.kl_first == plan_.mover; }

  const SamplingPlan& plan_;
  Pair pair_;
  double prior_mu_;
  double prior_sigma_;
  double log_prior_sigma_;
  RandomStream& stream_;
  double mover_share_;
  double fixed_share_;

  PointBuffer drawn_{1, batch_size};
  PointBuffer carried_{1, batch_size};
  Placements placements_;
  /// The true one, where `placements_` may hold a floor.
  Batch log_stretch_;
  Batch log_sigma_by_rho_;
  Batch baseline_;
  Sums sums_;
};

}  // namespace relent::detail::inline losses
