#pragma once

#include <span>
#include <vector>

// Divergences between vectors of probabilities, as sums of terms of one sign, so that nothing
// cancels when the vectors are nearly equal.
namespace relent::detail::inline kernels {

/// The probabilities that two discrete distributions give to one outcome.
struct MassPair {
  double p = 0;
  double q = 0;
  double difference = p - q;  ///< The caller may know p - q more accurately than p or q.
};

/// Pairs p[i] with q[i]. The shorter list is padded with zeros.
std::vector<MassPair> pair_masses(std::span<const double> p, std::span<const double> q);

/// One outcome's non-negative term of the KL divergence: p log(p / q) - p + q.
double kl_term(const MassPair& pair);
/// alpha p + (1 - alpha) q - p^alpha q^(1 - alpha), whose sum over outcomes is 1 - affinity.
double affinity_gap(const MassPair& pair, double alpha);

/// KL(p || q) between two multinomials of `trials` trials each. Each side's masses sum to 1.
double kl_of_trials(double trials, std::span<const MassPair> pairs);
/// trials * log Σ p^alpha q^(1 - alpha): the log affinity of two multinomials of `trials` trials.
double log_affinity_of_trials(double trials, std::span<const MassPair> pairs, double alpha);

}  // namespace relent::detail::inline kernels
