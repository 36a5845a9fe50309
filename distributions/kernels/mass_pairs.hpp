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
  /// p - q, which the caller may know more accurately than either.
  double difference = p - q;
};

/// Pairs p[i] with q[i]. The shorter list is padded with zeros.
std::vector<MassPair> pair_masses(std::span<const double> p, std::span<const double> q);

/// p log(p / q) - p + q
double kl_term(const MassPair& pair);
/// alpha p + (1 - alpha) q - p^alpha q^(1 - alpha)
double affinity_gap(const MassPair& pair, double alpha);

/// Divergences between two multinomials of equally many trials. Each side's masses sum to 1.
double kl_of_trials(double trials, std::span<const MassPair> pairs);
double log_affinity_of_trials(double trials, std::span<const MassPair> pairs, double alpha);

}  // namespace relent::detail::inline kernels
